# StyleGAN2-ADA (Karras and others, 2020) at its published settings for conditional CIFAR-10: 100 million images, on a GPU.
# The paper gives lazy R1 an update of its own, and slows the critic's Adam to match. Here it joins the main update.
data: cifar10
generator: {type: stylegan2, latent: 512, width: 512, full_width_to: 32, mapping_layers: 2}
critic: {type: stylegan2, width: 512, full_width_to: 32, residual: false, group: 32}
labels: {head: projection}
objective: standard
regularizers: [{type: r1, gamma: 0.01, every: 16}]
augment: [{type: ada, target: 0.6, pace: 500000}]
sampler: &adam {type: adam, lr: 2.5e-3, betas: [0, 0.99], schedule: constant}
critic_sampler: *adam
train:
  steps: 1562500
  batch: 64
  half_life: {samples: 500000, share: 0.05}
eval: {every: 5%}
