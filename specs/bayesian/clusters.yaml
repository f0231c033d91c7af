# Three clusters far apart: one generator, an ensemble of ten, and ten chains of the posterior.
data: clusters
objective: standard
train: {steps: 2000}
compare:
  seeds: 3
  variants:
    single: {}
    ensemble: {chains: {generator: 10}}
    bayesian: {sampler: sghmc}
