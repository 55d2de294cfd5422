title: Struct of arrays
points: 10
part: 2
threshold: 3.5
credit_from: 1.5
bottleneck: [uncoalesced_access]
tempting_variants: [shared_arrays.cu]
hints:
  - A reading uses 12 bytes of a 128-byte record. How many bytes do its three loads move, and how
    often is each record read in one call of solve? Could another index or a wider load change that?
  - You cannot change the layout of the input, but you need not read it more than once. A channel's
    three values are the same for every packet, and the scratch memory has room for a copy.
  - First launch a kernel with one thread for each channel, which copies the three values into three
    arrays of floats in the scratch memory. Let calibrate read those arrays in place of the records.
