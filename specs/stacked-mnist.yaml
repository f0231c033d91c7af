# R3GAN's loss on a pair of small DCGANs, which covers all 1,000 modes of Stacked MNIST.
data: {type: stacked-mnist, size: 32}
generator: {type: dcgan, latent: 32}
critic: {type: dcgan, norm: none}
objective: relativistic
regularizers: [{type: r1, gamma: 1}, {type: r2, gamma: 1}]
sampler: {type: adam, lr: 2e-3, betas: [0, 0.99]}
critic_sampler: {type: adam, lr: 2e-3, betas: [0, 0.99]}
train: {steps: 10000, batch: 32}
eval: {every: 50%}
