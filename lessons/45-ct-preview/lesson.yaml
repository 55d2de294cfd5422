title: The late CT preview
points: 10
part: 3
threshold: 3.5
share_of_cure: 0.75
bottleneck: [redundant_access, low_occupancy]
tempting_variants: [single_precision.cu]
hints:
  - Find each kernel's share of the time before you read any of them closely. A kernel that takes 1%
    of the time cannot give you more than 1%. Measure again after every change.
  - For each long kernel, compare the bytes that it loads and stores with the sizes of its input and
    its output. Then look at how many warps an SM holds, and at what they wait for.
  - Count the stores that one thread of filter_rows makes, and those that it needs. Then work out
    how many blocks of back_project fit on an SM, and which resource sets that number. Lessons 06
    and 14 have the cures, and you need both.
