# Fisher GAN, figure 4: a critic with no norm, beside WGAN-clip. The paper only says that it lowered the rate.
data: cifar10
generator: {type: dcgan, latent: 100, width: 64, extra_layers: 2}
critic: {type: dcgan, width: 64, extra_layers: 2, norm: none}
sampler: {type: adam, lr: 5e-5, betas: [0.5, 0.999], schedule: constant}
critic_sampler: {lr: 5e-5}
train: {steps: 100000, batch: 64}
eval: {every: 5%, samples: 50000, real_samples: 50000, metrics: [is, fid], features: inception}
compare:
  seeds: 3
  variants:
    fisher: {objective: {type: fisher, rho: 1e-6}, train: {critic_steps: 2}}
    wgan-clip: {objective: {type: wgan-clip, clip: 0.01}, sampler: {type: rmsprop, lr: 5e-5, schedule: constant}, train: {critic_steps: 5}}
