title: The overnight risk report
points: 10
part: 3
threshold: 4
share_of_cure: 0.7
credit_from: 1.3
bottleneck: [idle_multiprocessors, divergence]
tempting_variants: [narrow_products.cu]
hints:
  - Time the two kernels separately, and estimate from its instructions how long each should take on
    your card. Measure again after every change, since the longest launch may now be the other.
  - A kernel can leave hardware unused at three levels. For each kernel, read how many SMs have
    work, how many warps each of them holds, and how many lanes of a warp are active.
  - Count the blocks of value_desks. Then list the cases of final_level that one warp runs. A random
    word depends only on its counter, so any thread may take any path. Lessons 01 and 19 have the
    cures, lesson 21 shows how blocks share a sum, and you need both cures.
