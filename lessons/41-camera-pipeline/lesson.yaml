title: A slow camera pipeline
points: 10
part: 3
threshold: 6
bottleneck: [local_memory, divergent_constant_loads]
tempting_variants: [first_guess.cu]
hints:
  - Find the time of each of the three kernels before you change any of them. What is the most that
    you could gain if the shortest one took no time at all?
  - For the longest kernel, compare the loads and stores that the source asks for with those that
    the GPU makes. After each cure, run explain again, because another kernel may now be the
    longest. In that one, find the unit that the warps wait for.
  - In repair, look at where the window is kept, and at which indices the compiler cannot know. In
    denoise, each weight comes from two tables. For each table, count the different addresses that
    one warp reads at a time. Lessons 09 and 08 have the cures.
