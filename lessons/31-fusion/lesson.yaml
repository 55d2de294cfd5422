title: Fusion
points: 10
part: 2
threshold: 2.05
share_of_cure: 0.8
credit_from: 1.6
bottleneck: [intermediate_arrays]
tempting_variants: [fast_gelu.cu]
hints:
  - Each of the four kernels is about as fast as a copy, so tuning one of them gains little. Which
    of the values that they write to DRAM does the caller never see?
  - The first three steps need only their own element, so one thread can do them all in registers.
    The norm needs a whole row, and one block already has a whole row. Where could that block keep
    it?
  - Use one kernel, with a block for each row. In its first loop, compute gelu(input + bias) +
    residual, add it to the sum, and keep it in shared memory. The loops for the variance and for
    the output then read it from there.
