title: Double literals
points: 10
threshold: 8
share_of_cure: 0.85
credit_from: 4
bottleneck: [double_precision]
hints:
  - Every variable in this kernel is a float. What is the type of each operand of its two
    multiplications?
  - In C++, 0.7 is a double, and a float that meets a double is converted up. The result is then
    converted down again to be stored.
  - Write 0.7f and 0.3f. One is not enough, since a single double takes the whole expression with
    it.
