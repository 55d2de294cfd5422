title: Load imbalance
points: 10
part: 2
threshold: 42
credit_from: 12
tempting_variants: [row_queue.cu]
bottleneck: [load_imbalance]
hints:
  - A launch ends when its last thread does. How many entries does the busiest thread read, and how
    many would it read if every thread had the same number?
  - Give each thread the same number of entries, wherever the rows begin and end. It must then find
    out which row its first entry is in, and several threads may add to one row.
  - Set y to zero with cudaMemsetAsync. Let each thread take 8 neighbouring entries, and find the
    row of the first by a binary search in row_starts. Whenever it leaves a row, and after its last
    entry, it adds its sum to y with atomicAdd. Several empty rows may lie between two entries.
