# The objectives that the demo does not sample, each with the default posterior sampler.
data: ring
sampler: sghmc
eval: {every: 50%}
compare:
  seeds: 5
  grid:
    objective: [fisher, wgan-gp, wgan-clip]
