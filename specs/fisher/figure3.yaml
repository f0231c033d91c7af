# Fisher GAN, figure 3: the distance on training and held-out images, with λ and Ω, over 350 epochs of CIFAR-10.
data: cifar10
generator: {type: dcgan, latent: 100, width: 64, extra_layers: 2}
critic: {type: dcgan, width: 64, extra_layers: 2, norm: batch}
objective: {type: fisher, rho: 1e-6}
sampler: {type: adam, lr: 2e-4, betas: [0.5, 0.999], schedule: constant}
critic_sampler: {lr: 2e-4}
train: {steps: 137000, batch: 64, critic_steps: 2}
eval: {every: 1%, metrics: [fid]}
