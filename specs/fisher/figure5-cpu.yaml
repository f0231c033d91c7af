# Figure 5 for a CPU.
data: fashion-mnist
generator: {width: 16}
critic: {width: 16}
train: {steps: 600}
eval: {every: 25%, metrics: [fid, is]}
compare:
  seeds: 3
  grid:
    objective: [fisher, standard]
    critic.norm: [batch, layer, none]
  variants:
    wgan-gp-layer: {objective: wgan-gp, critic: {norm: layer}}
    wgan-gp-none: {objective: wgan-gp, critic: {norm: none}}
