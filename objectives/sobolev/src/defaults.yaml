- when: {samples: vectors}
  set: {train: {critic_steps: 2}}
- when: {samples: vectors, sampler: adam}
  set: {critic_sampler: {lr: 1.5e-3}}
- when: {samples: vectors, sampler: sgd}
  set: {critic_sampler: {lr: 3e-3}}
- when: {samples: images}
  set: {critic: {norm: layer}}
- when: {samples: images, sampler: sgd}
  set: {sampler: {lr: 1e-2}, critic_sampler: {lr: 1e-3}}
