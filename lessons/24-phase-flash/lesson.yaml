title: Capstone, the phase flash
points: 20
threshold: 100
credit_from: 1.3
heap_bytes: 134217728
bottleneck: [device_malloc]
tempting_variants: [more_blocks.cu]
hints:
  - The source seems to store to global memory only in its last lines, but a profiler counts
    millions of stores. Which of its pointers point to global memory?
  - Apply lesson 10 first, and then lesson 09. Every working vector has kComponents elements, and
    that number is known at compile time.
  - Make each working vector a local double[kComponents], so that the unrolled loops keep it in
    registers. To go further, run both stages in one loop. The stability test is the same as the
    flash with the vapour fraction held at 0. The star also needs fewer iterations, most of them in
    single precision.
