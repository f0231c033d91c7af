# Fisher GAN, table 3: test error on CIFAR-10 with few labels. Each seed draws its own labels.
data: cifar10
generator: {type: dcgan, latent: 100, width: 64, extra_layers: 2}
critic: {type: conv-ssl, width: 96, norm: layer}
objective: {type: fisher, rho: 1e-6}
sampler: {type: adam, lr: 2e-4, betas: [0.5, 0.999], schedule: constant}
critic_sampler: {lr: 2e-4}
labels: {count: 4000, head: k-plus-one, critic_weight: 1.5, generator_weight: 0.1}
train: {steps: 137000, batch: 64, critic_steps: 2}
eval: {every: 5%, metrics: []}
compare:
  seeds: 3
  grid:
    labels.count: [1000, 2000, 4000, 8000]
  variants:
    conditional: {labels: {conditional: true}}
    no-norm: {critic: {norm: none}}
    batch-norm: {critic: {norm: batch}}
    linear-head: {labels: {head: linear, critic_weight: 0.1}}
    wgan-clip: {objective: {type: wgan-clip, clip: 0.01}, critic: {norm: batch}, labels: {head: linear, critic_weight: 0.1}}
