# Fisher GAN, figure 5: Inception score against steps and wall time, with each critic norm that an objective allows.
# For scores that compare with the paper's: --set 'eval.features={type: inception-2015, path: FILE}'
data: cifar10
generator: {type: dcgan, latent: 100, width: 64, extra_layers: 2}
critic: {type: dcgan, width: 64, extra_layers: 2, norm: batch}
sampler: {type: adam, lr: 2e-4, betas: [0.5, 0.999], schedule: constant}
critic_sampler: {lr: 2e-4}
train: {steps: 100000, batch: 64}
eval: {every: 5%, samples: 50000, real_samples: 50000, metrics: [is, fid], features: inception}
compare:
  seeds: 3
  rank_by: is
  variants:
    fisher-batch: {objective: {type: fisher, rho: 1e-6}, critic: {norm: batch}, train: {critic_steps: 2}}
    fisher-layer: {objective: {type: fisher, rho: 1e-6}, critic: {norm: layer}, train: {critic_steps: 2}}
    fisher-none: {objective: {type: fisher, rho: 1e-6}, critic: {norm: none}, train: {critic_steps: 2}}
    standard-batch: {objective: standard, critic: {norm: batch}, train: {critic_steps: 1}}
    standard-layer: {objective: standard, critic: {norm: layer}, train: {critic_steps: 1}}
    standard-none: {objective: standard, critic: {norm: none}, train: {critic_steps: 1}}
    wgan-gp-layer: {objective: {type: wgan-gp, lambda: 10}, critic: {norm: layer}, sampler: {lr: 1e-4, betas: [0.5, 0.9]}, critic_sampler: {lr: 1e-4, betas: [0.5, 0.9]}, train: {critic_steps: 5}}
    wgan-gp-none: {objective: {type: wgan-gp, lambda: 10}, critic: {norm: none}, sampler: {lr: 1e-4, betas: [0.5, 0.9]}, critic_sampler: {lr: 1e-4, betas: [0.5, 0.9]}, train: {critic_steps: 5}}
