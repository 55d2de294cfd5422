title: Special functions
points: 10
threshold: 3
bottleneck: [special_functions]
hints:
  - The function sinf is right to the last bit or two for any argument, however large. How many
    instructions do you think that takes, and how much accuracy does lesson.h ask for?
  - The SM has a unit that approximates a sine in one instruction, and an intrinsic that reaches it.
  - Call __sinf instead of sinf. To go further, notice that the angles are evenly spaced, so that
    each sine follows from the two before it.
