- when: {samples: vectors, sampler: adam}
  set: {sampler: {lr: 3e-3, betas: [0, 0.9]}, critic_sampler: {lr: 1e-3, betas: [0, 0.9]}}
