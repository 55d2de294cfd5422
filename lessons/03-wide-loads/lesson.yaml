title: Wide loads
points: 10
threshold: 2.5
bottleneck: [narrow_access]
hints:
  - The loads are perfectly coalesced. How many bytes does one of them bring to a whole warp, and
    how many could it?
  - The SM pays for each load instruction, however little it carries. A thread can load 16 bytes at
    once, if their address is a multiple of 16.
  - Give each thread 16 neighbouring bins. Load them from each sweep as one uint4, or as a struct of
    16 bytes declared alignas(16), keep 16 sums, and store the same way. The last few bins need byte
    stores.
