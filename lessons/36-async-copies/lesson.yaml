title: Asynchronous copies
points: 10
part: 2
threshold: 1.28
credit_from: 1.18
min_architecture: 80
rules: {blocks_per_multiprocessor: 1, threads_per_block: 128}
bottleneck: [memory_latency]
tempting_variants: [two_at_a_time.cu, wait_at_once.cu]
hints:
  - What does the SM compute while a tile is on its way? And what does it load while it computes?
  - Changing the loads to asynchronous copies gains little if you wait for them at once. Start the
    copies for the next candidate before you compute this one. They need a tile of their own.
  - Keep two tiles, and start the first candidate's copies before the loop. In each turn, call
    __pipeline_wait_prior(0) and then __syncthreads(). Then start and commit the copies of the next
    candidate, if there is one, to the other tile. Then compute this one.
