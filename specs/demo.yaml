# The five methods on eight Gaussians in a ring, with an ensemble as the Bayesian model's control.
data: ring
compare:
  seeds: 5
  variants:
    standard: {objective: standard}
    wgan-clip: {objective: wgan-clip}
    wgan-gp: {objective: wgan-gp}
    fisher: {objective: fisher}
    bayesian: {objective: standard, sampler: sghmc}
    ensemble: {objective: standard, chains: {generator: 10}}
