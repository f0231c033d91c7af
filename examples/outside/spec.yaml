data: ring
objective: governed
sampler: {type: lion, lr: 5e-4}
critic_sampler: {lr: 5e-4}
critic: waves
