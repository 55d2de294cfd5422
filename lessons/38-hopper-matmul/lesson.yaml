title: Matrix multiplication on Hopper
points: 10
part: 2
threshold: 1.75
share_of_cure: 0.88
credit_from: 1.45
min_architecture: 90a
bottleneck: [no_wgmma]
tempting_variants: [tuned_mma.cu]
ladder:
  - {speedup: 1.38, step: TMA and wgmma}
  - {speedup: 1.98, step: a ring of stages with a warp that only copies}
  - {speedup: 2.27, step: persistent blocks with stores by TMA}
  - {speedup: 2.31, step: stores during the next tile}
hints:
  - Only wgmma runs the tensor cores at their full rate. First get right answers from one warpgroup
    and one stage, with tiles that are 64 terms deep. Then ask what the tensor cores wait for.
  - Use lesson 36's pipeline, with a tile of 128 by 256 so that L2 can keep up. Two warpgroups
    multiply 64 rows each, and one thread of a ninth warp starts all the copies, several steps
    ahead.
  - Keep four stages, each with two barriers. The copying thread waits for "empty", tells "full" the
    bytes to expect, and starts two copies. The other warps wait for "full", start four wgmma and
    commit them. After wait_group 1, a lane of each arrives at the previous stage's "empty". In step
    i, wait for parity i / 4 % 2 on "full", and for the other parity on "empty".
