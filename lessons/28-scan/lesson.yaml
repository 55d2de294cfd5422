title: Scan
points: 10
part: 2
threshold: 4
credit_from: 2.5
bottleneck: [repeated_passes]
refused_library_kernels: [DeviceScan]
ladder:
  - {speedup: 1.4, step: the first levels within a block}
  - {speedup: 2.58, step: a tree of additions}
  - {speedup: 8.74, step: a scan of the tiles' totals}
  - {speedup: 24.4, step: wide loads and one write}
  - {speedup: 33.7, step: one pass with look-back}
hints:
  - Every launch takes the array through DRAM again. A block can work out the running totals of its
    own tile without that. How much does it need to know about all the tiles before its own?
  - It needs one number, the sum of those tiles. These numbers are the running totals of the tiles'
    totals, which is the same problem on an array hundreds of times shorter.
  - Scan each warp with __shfl_up_sync over distances 1, 2, 4, 8 and 16, and join a block's warps
    through shared memory. Store each block's total in scratch, and scan those totals in the same
    way. A last kernel adds the scanned total of tile t - 1 to every element of tile t.
