# Fisher GAN, table 2: the Inception score of ResNets on CIFAR-10, without labels and with them.
# For scores that compare with the paper's: --set 'eval.features={type: inception-2015, path: FILE}'
data: cifar10
generator: {type: resnet, latent: 128, width: 128}
critic: {type: resnet, width: 128, norm: layer}
sampler: {type: adam, lr: 2e-4, betas: [0, 0.9], schedule: {type: linear, start: 0, floor: 0}}
critic_sampler: {lr: 2e-4}
train: {steps: 100000, batch: 64, critic_steps: 5}
eval: {every: 5%, samples: 50000, real_samples: 50000, metrics: [is, fid], features: inception}
compare:
  seeds: 3
  rank_by: is
  variants:
    fisher: {objective: {type: fisher, rho: 1e-6}}
    wgan-gp: {objective: {type: wgan-gp, lambda: 10}}
    fisher-conditional:
      objective: {type: fisher, rho: 1e-6}
      generator: {norm: conditional-batch}
      labels: {conditional: true, critic_weight: 0.1, generator_weight: 0.1}
    wgan-gp-conditional:
      objective: {type: wgan-gp, lambda: 10}
      generator: {norm: conditional-batch}
      labels: {conditional: true, critic_weight: 1, generator_weight: 0.1}
