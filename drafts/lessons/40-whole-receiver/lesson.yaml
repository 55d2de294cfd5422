title: Capstone, the whole receiver
points: 20
part: 2
timing: end_to_end
threshold: 14
share_of_cure: 0.7
credit_from: 4
bottleneck: [host_bound, texture_fetches]
tempting_variants: [faster_kernel.cu, host_overlaps.cu]
hints:
  - Start from the parts of the time, and not from the kernel. For how much of the time does the GPU have
    nothing to do, and what is the host doing then? Compare the bytes that cross the link with the
    size of the recording.
  - A GPU can take a sample out of a word as easily as the host can. Measure again after each cure,
    because another cost then leads. Count the copies, launches, waits and allocations in one call.
    Which of them does the problem need?
  - Keep device buffers for kMostIntervals in static variables. Copy the packed recording in one
    piece, launch once, and let the kernel shift each sample out of its word. Then give the kernel
    lesson 23's cure. For the star, make the kernel faster than the link, and overlap the two, as in
    lesson 34.
