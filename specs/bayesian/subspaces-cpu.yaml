# The synthetic experiment with networks small enough for a CPU.
data: subspaces
objective: standard
generator: {latent: 10, hidden: [32, 32]}
critic: {hidden: [128, 128]}
chains: {generator: 10}
train: {steps: 3000, batch: 32}
eval: {every: 50%, metrics: [modes, js]}
compare:
  seeds: 1
  grid:
    data.dimensions: [100, 500]
    sampler: [sghmc, adam]
