# Bayesian GAN on 25 Gaussians, beside an Adam ensemble of the same size.
data: grid
objective: standard
generator: {hidden: [32, 32, 32]}
critic: {hidden: [96, 96, 96]}
chains: {generator: 10}
sampler: {schedule: {start: 30%, end: 90%, floor: 0.005}}
train: {steps: 18000}
eval: {every: 20%}
compare:
  seeds: 5
  variants:
    bayesian: {sampler: {type: sghmc, lr: 1.5e-3, temperature: 0.003}, critic_sampler: {lr: 8e-4, temperature: 0.003, schedule: {start: 30%, end: 90%, floor: 0.02}}}
    ensemble: {sampler: {type: adam, lr: 3e-3}, critic_sampler: {lr: 1.5e-3, schedule: {start: 30%, end: 90%, floor: 0.02}}}
