# Bayesian GAN on CIFAR-10 with 4,000 labels, at the paper's size: 10 generators and 1 critic with 2 chains each.
data: cifar10
generator: {type: dcgan, latent: 100, width: 64}
critic: {type: dcgan, width: 64, norm: layer}
objective: standard
chains: {generator: 20, critic: 2, kept_mib: 4096}
labels: {count: 4000, head: fake-class}
train: {steps: 50000, batch: 64}
eval: {every: 10%, metrics: [fid]}
compare:
  seeds: 3
  variants:
    bayesian:
      sampler: {type: sghmc, lr: 1e-4, prior_std: 3.162, burn_in: 5000, keep_every: 1000, keep: 45, schedule: constant}
      critic_sampler: {lr: 1e-4}
    ensemble:
      sampler: {type: adam, lr: 2e-4, schedule: constant}
      critic_sampler: {lr: 2e-4}
