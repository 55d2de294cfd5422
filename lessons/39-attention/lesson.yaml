title: Attention
points: 10
part: 2
threshold: 1.8
credit_from: 1.5
bottleneck: [intermediate_arrays]
tempting_variants: [half_scores.cu]
ladder:
  - {speedup: 2.19, step: one kernel with an online softmax}
  - {speedup: 4.2, step: scores in registers}
  - {speedup: 5.65, step: more queries for each warp and asynchronous copies}
  - {speedup: 6.47, step: no maximum for most tiles}
hints:
  - The scores are far larger than the inputs and the output together, and the caller never sees
    them. A block of write_scores holds a tile of them on the SM. What stops it from multiplying
    that tile by the values at once, and how did lesson 30 remove the same obstacle?
  - Give a block 64 queries, and let it loop over the tiles of keys and values. For each query keep
    a maximum, a sum of weights, and a weighted sum of values that is not yet divided. When the
    maximum grows, multiply both sums by exp(old - new). Divide once, at the end.
  - For each tile, store a warp's 16 by 64 scores to shared memory, and give each row to two lanes.
    They update the row's maximum and sum, and write its weights as halves. Multiply those by the
    values with WMMA, and store the product to shared memory too. Each lane then sets its 32
    outputs, in registers, to output * exp(old - new) + product. Give keys past the end the score
    -INFINITY, not 0.
