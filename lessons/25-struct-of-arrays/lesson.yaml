title: Struct of arrays
points: 10
part: 2
threshold: 2.1
share_of_cure: 0.7
credit_from: 1.15
bottleneck: [uncoalesced_access]
tempting_variants: [split_every_step.cu, wide_load.cu]
hints:
  - A sweep uses 12 bytes of each 64-byte record. How many does DRAM deliver, and how many times in
    one call of solve? Could another index or a wider load change that?
  - You cannot change the layout of the input, but you need not read it more than once. The
    coordinates are the same in every sweep, and the scratch memory has room for a copy.
  - Before the loop, launch a kernel that copies x, y and z into three arrays of floats in the
    scratch memory, after the candidates. Let sweep read x[i], y[i] and z[i] in place of the record.
