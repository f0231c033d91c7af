# The defaults on a mixture that they were not tuned on: other units, three dimensions and uneven weights.
data:
  type: mixture
  centres: [[5000, 100, -300], [5600, 150, 0], [4300, 700, 100], [5100, -500, 400], [4500, -200, -500]]
  weights: [10, 5, 3, 1, 1]
  deviation: 25
eval: {every: 50%}
compare:
  seeds: 3
  variants:
    default: {}
    bayesian: {objective: standard, sampler: sghmc}
