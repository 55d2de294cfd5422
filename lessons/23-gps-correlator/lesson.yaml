title: Capstone, the GPS correlator
points: 20
threshold: 6
bottleneck: [texture_fetches, uncoalesced_access]
tempting_variants: [coalesced_only.cu, no_multiplies.cu]
hints:
  - This kernel has the faults of lessons 02, 07 and 15 together, and curing one alone may gain
    nothing. For one sample, count the texture fetches, the sectors and the instructions. Which
    costs the most?
  - The table only saves multiplying small integers, which costs less than any fetch. Neighbouring
    lanes should take neighbouring samples. The carrier's phase can wrap in 32 bits, and a chip
    number never reaches twice kChips.
  - Step k by the number of threads in the block. Copy the satellite's code into shared memory,
    repeated so that a chip number needs no remainder. Take the carrier from a small shared table,
    multiply, and add up in int. To go further, work on four samples at a time, as in lesson 16.
    The star needs 32 at a time, as the bits of a word.
