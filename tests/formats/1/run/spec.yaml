data:
  type: clusters
  deviation: 3.0
  count: 60
  seed: 0
generator:
  type: mlp
  latent: 2
  hidden:
  - 4
  norm: batch
  slope: 0.2
  gain: 1.0
critic:
  type: mlp
  hidden:
  - 4
  norm: spectral
  slope: 0.2
  gain: 2.4
  input_noise: 0.0
  noise: 0.0
objective:
  type: fisher
  rho: 0.01
  feature_decay: 1.0e-6
  head_decay: 0.001
regularizers:
- type: lecam
  lambda: 0.01
  decay: 0.99
augment: []
sampler:
  type: sghmc
  lr: 0.0008
  friction: 0.5
  temperature: 0.01
  prior_std: 1.0
  precondition: true
  damping: 0.00001
  burn_in: 10
  keep_every: 5
  keep: 2
  schedule:
    type: linear
    start: 10
    end: 20
    floor: 0.02
    period: 5
    explore: 0.75
critic_sampler:
  type: adam
  lr: 0.0005
  betas:
  - 0.5
  - 0.99
  eps: 1.0e-8
  schedule:
    type: linear
    start: 10
    end: 20
    floor: 0.02
    period: 5
    explore: 0.75
chains:
  generator: 2
  critic: 2
  kept_mib: 1024
labels:
  count: 6
  head: k-plus-one
  conditional: true
  critic_weight: 1.5
  generator_weight: 1.0
  agreement_weight: 0.0
train:
  steps: 20
  batch: 8
  critic_steps: 1
  average: 0.99
  checkpoint_every: 20
  log_every: 10
eval:
  every: 20
  samples: 20
  real_samples: 10000
  split: train
  metrics:
  - type: modes
  - type: swd
    directions: 128
  features: null
speed:
  threads: null
  graphs: null
  precision: f32
  resident_mib: 4096
seed: 0
device: auto
