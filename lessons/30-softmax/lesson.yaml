title: Softmax
points: 10
part: 2
threshold: 1.47
share_of_cure: 0.9
credit_from: 1.2
bottleneck: [repeated_passes]
tempting_variants: [fast_exponential.cu]
hints:
  - Count the trips that each element makes to or from DRAM. Which of them could you save by
    computing a value again? And must the sum really wait until the maximum is known?
  - A sum of exp(x - old) becomes a sum of exp(x - new) when you multiply it by exp(old - new). So a
    thread can add up its terms against the largest logit that it has seen so far, and correct the
    sum whenever it sees a larger one.
  - In one loop, let each thread keep a maximum, starting at -FLT_MAX, and a sum. Find the block's
    maximum, multiply each thread's sum by exp(own maximum - block's maximum), and add up the sums.
    A second loop reads the logits again and stores exp(x - maximum) / sum.
