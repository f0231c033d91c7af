- when: {samples: vectors, sampler: adam}
  set: {sampler: {lr: 6e-3, betas: [0, 0.9]}, critic_sampler: {lr: 1e-3, betas: [0, 0.9]}}
# One generator drops modes unless the critic is kept smooth.
- when: {samples: vectors, sampler: adam, critic.norm: [null, none, layer]}
  set: {regularizers: [{type: r1, gamma: 1}, {type: r2, gamma: 1}], train: {critic_steps: 2}}
