# The synthetic experiment with networks small enough for a CPU. In many dimensions, most directions get no steady
# gradient, and it takes a narrow prior to clear them.
data: subspaces
objective: standard
generator: {latent: 4, hidden: [64]}
critic: {hidden: [512]}
chains: {generator: 10}
sampler: {schedule: {start: 10%, end: 95%, floor: 0.005}}
critic_sampler: {schedule: {start: 10%, end: 95%, floor: 0.05}}
train: {steps: 14000, batch: 16}
eval: {every: 25%, metrics: [modes, js]}
compare:
  seeds: 3
  variants:
    bayesian-100:
      sampler: {type: sghmc, lr: 2.5e-3, temperature: 0.003, prior_std: 0.2}
      critic_sampler: {lr: 2e-3, temperature: 0.003, prior_std: 0.1}
    ensemble-100:
      sampler: {type: adam, lr: 3e-3}
      critic_sampler: {lr: 5e-3}
    bayesian-500:
      data: {dimensions: 500}
      generator: {hidden: [32]}
      critic: {hidden: [256]}
      sampler: {type: sghmc, lr: 2.5e-3, temperature: 0.003, prior_std: 0.2}
      critic_sampler: {lr: 2e-3, temperature: 0.003, prior_std: 0.05}
    ensemble-500:
      data: {dimensions: 500}
      generator: {hidden: [32]}
      critic: {hidden: [256]}
      sampler: {type: adam, lr: 3e-3}
      critic_sampler: {lr: 5e-3}
