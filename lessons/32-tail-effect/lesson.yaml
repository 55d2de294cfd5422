title: The tail effect
points: 10
part: 2
threshold: 1.55
share_of_cure: 0.85
credit_from: 1.2
bottleneck: [tail_effect]
tempting_variants: [block_per_sm.cu, smaller_blocks.cu]
hints:
  - The launch ends when the busiest SM has finished. How many frames does that SM score, and how
    many does an average SM score? Would any other block size change the first number?
  - While a frame is the smallest piece of work, some SM must take two. A cost is a sum over points,
    so several blocks can each compute a part of it.
  - Give the grid a second dimension, with one block for every 4096 points of a frame. Clear the
    costs with cudaMemsetAsync before the launch, and let each block add its part with atomicAdd.
