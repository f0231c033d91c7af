- when: {samples: vectors}
  set: {objective: {lambda: 1}}
- when: {narrow: true}
  set: {objective: {lambda: 0.1}}
- when: {samples: vectors, sampler: adam}
  set: {sampler: {lr: 3e-3}, critic_sampler: {lr: 1.5e-3}, train: {critic_steps: 2}}

- when: {samples: images}
  set: {critic: {norm: layer}}
- when: {generator: dcgan, sampler: adam}
  set: {sampler: {lr: 3e-3, betas: [0, 0.99]}, critic_sampler: {lr: 3e-3, betas: [0, 0.99]}}
- when: {generator: dcgan, sampler: rmsprop}
  set: {sampler: {lr: 1e-3}, critic_sampler: {lr: 4e-4}}
- when: {generator: dcgan, sampler: [sghmc, sgld, sgnht]}
  set: {sampler: {lr: 1.5e-3}, critic_sampler: {lr: 1.5e-3}}
- when: {samples: images, sampler: sgd}
  set: {sampler: {lr: 1e-2}, critic_sampler: {lr: 1e-3}}
