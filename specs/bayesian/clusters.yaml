# Three clusters far apart: one generator, an ensemble of ten, and ten chains of the posterior.
data: clusters
objective: standard
eval: {every: 20%, metrics: [modes, precision, coverage]}
compare:
  seeds: 3
  variants:
    single: {}
    ensemble: {chains: {generator: 10}}
    bayesian: {sampler: sghmc}
