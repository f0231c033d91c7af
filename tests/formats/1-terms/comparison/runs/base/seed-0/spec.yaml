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
  noise: 0.1
objective:
  type: fisher
  rho: 0.01
  feature_decay: 1.0e-6
  head_decay: 0.001
regularizers: []
augment: []
sampler:
  type: adam
  lr: 0.0015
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
  generator: 1
  critic: 1
  kept_mib: 1024
labels:
  count: 16
  head: k-plus-one
  conditional: false
  critic_weight: 1.5
  generator_weight: 1.0
  agreement_weight: 0.5
  consistency_weight: 2.0
  consistency_from: 4
  confidence: 0.3
train:
  steps: 20
  batch: 64
  critic_steps: 1
  average: 0.99
  checkpoint_every: 20
  log_every: 10
eval:
  every: 20
  samples: 50
  real_samples: 10000
  split: train
  metrics:
  - type: swd
    directions: 128
  features: null
speed:
  threads: 1
  graphs: null
  precision: f32
  resident_mib: 4096
seed: 0
device: cpu
