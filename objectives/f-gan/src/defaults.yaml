- when: {samples: images, independent_scores: true}
  set: {critic: {norm: layer}}
- when: {samples: vectors, sampler: adam}
  set: {sampler: {lr: 2e-3}, critic_sampler: {lr: 1e-3}}
