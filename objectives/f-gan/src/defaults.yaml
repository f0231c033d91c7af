- when: {samples: images, independent_scores: true}
  set: {critic: {norm: layer}}
- when: {samples: vectors, sampler: adam}
  set: {sampler: {lr: 6e-3}, critic_sampler: {lr: 1e-3}, train: {critic_steps: 2}}
