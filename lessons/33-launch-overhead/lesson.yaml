title: Launch overhead
points: 10
part: 2
timing: end_to_end
threshold: 8
share_of_cure: 0.8
credit_from: 4
bottleneck: [launch_overhead]
hints:
  - The GPU is idle for most of the time. A stream already runs its kernels in order, so what does
    the host gain by waiting after each one?
  - With no waits, the host still makes one call for each step, and a call takes longer than the
    kernel. A graph submits all the steps in one call. Building it costs more than it saves in one
    run, so keep it in a static variable.
  - A graph holds copies of its kernels' arguments, and the addresses change. Pass only the step's
    number, and let the kernel read the rest from a __constant__ Args. In each call, fill that with
    cudaMemcpyToSymbolAsync and launch the graph. Capture it again only when a size changes.
