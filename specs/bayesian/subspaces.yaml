# Bayesian GAN's synthetic experiment at the paper's size: ten planes in many dimensions.
data: subspaces
objective: standard
generator: {latent: 10, hidden: [1000]}
critic: {hidden: [1000]}
chains: {generator: 20, critic: 2}
train: {steps: 10000}
eval: {metrics: [modes, js]}
compare:
  seeds: 3
  grid:
    data.dimensions: [100, 500]
    sampler: [sghmc, adam]
