title: Capstone, the phase flash
points: 20
threshold: 100
credit_from: 2
heap_bytes: 134217728
bottleneck: [device_malloc, idle_multiprocessors]
counts_at_most: {double precision: 0.6}
tempting_variants: [more_blocks.cu]
hints:
  - The source seems to store to global memory only in its last lines, but a profiler counts 45
    times those bytes. Which of its pointers point to global memory? And what made its author
    choose so small a launch?
  - Apply lesson 10 first, and then lesson 01, which gains nothing before it. Then find the lines
    that run the most instructions, with explain --cpu, and think of lesson 18.
  - Make each working vector a local double[kComponents], so that the unrolled loops keep it in
    registers. Give each cell a thread of its own. Replace every pow with products. To go further,
    run both stages in one loop, since the stability test is the flash with the vapour fraction held
    at 0. The star also needs fewer iterations, most of them in single precision.
