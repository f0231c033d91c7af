# Table 2 for a CPU.
data: fashion-mnist
generator: {type: resnet, width: 16}
critic: {type: resnet, width: 16, norm: layer}
train: {steps: 1000, batch: 32}
eval: {every: 25%, metrics: [fid, is]}
compare:
  seeds: 3
  grid:
    objective: [fisher, wgan-gp]
