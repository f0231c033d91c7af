data:
  type: ring
  modes: 8
  radius: 2.0
  deviation: 0.02
  count: 100
  seed: 0
generator:
  type: mlp
  latent: 4
  hidden:
  - 4
  norm: none
  slope: 0.2
  gain: 1.0
critic:
  type: mlp
  hidden:
  - 4
  norm: none
  slope: 0.2
  gain: 2.4
  input_noise: 0.0
  noise: 0.0
objective:
  type: wgan-gp
  lambda: 0.1
regularizers: []
augment: []
sampler:
  type: adam
  lr: 0.003
  betas:
  - 0.5
  - 0.99
  eps: 1.0e-8
  schedule:
    type: linear
    start: 2
    end: 4
    floor: 0.02
    period: 1
    explore: 0.75
critic_sampler:
  type: adam
  lr: 0.0015
  betas:
  - 0.5
  - 0.99
  eps: 1.0e-8
  schedule:
    type: linear
    start: 2
    end: 4
    floor: 0.02
    period: 1
    explore: 0.75
chains:
  generator: 1
  critic: 1
  kept_mib: 1024
labels: null
train:
  steps: 4
  batch: 8
  critic_steps: 2
  average: 0.99
  checkpoint_every: 1
  log_every: 4
eval:
  every: 4
  samples: 50
  real_samples: 10000
  split: train
  metrics:
  - type: modes
  - type: kid
    subsets: 100
    subset_size: 1000
  features: null
speed:
  threads: 1
  graphs: null
  precision: f32
  resident_mib: 4096
seed: 0
device: cpu
