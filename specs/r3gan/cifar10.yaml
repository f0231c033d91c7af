# R3GAN (Huang and others, 2024) at its published settings for conditional CIFAR-10. It needs a GPU for days.
# Five settings move over the first 20 million images, which are 39,062 steps. The length of the run is our choice.
data: cifar10
generator: {type: r3gan, latent: 64, width: 768, full_width_to: 32, blocks: 2}
critic: {type: r3gan, width: 768, full_width_to: 32, blocks: 2}
labels: {head: projection}
objective: relativistic
regularizers:
  - {type: r1, gamma: 0.05, ramp: {to: 0.005, end: 39062}}
  - {type: r2, gamma: 0.05, ramp: {to: 0.005, end: 39062}}
augment: [flip, {type: ada, initial: 0, ramp: {to: 0.55, end: 39062}}]
sampler: &adam
  type: adam
  lr: 2e-4
  betas: [0, 0.9]
  beta2_ramp: {to: 0.99, end: 39062}
  schedule: {type: cosine, start: 0, end: 39062, floor: 0.25}
critic_sampler: *adam
train:
  steps: 200000
  batch: 512
  half_life: {samples: 0, share: 1, ramp: {to: 5e6, end: 39062}}
eval: {every: 5%}
