# Figure 4 for a CPU.
data: fashion-mnist
generator: {width: 16}
critic: {width: 16, norm: none}
train: {steps: 600}
eval: {every: 25%, metrics: [fid]}
compare:
  seeds: 3
  grid:
    objective: [fisher, wgan-clip]
