- when: {samples: images}
  set: {critic: {norm: layer}}
- when: {samples: vectors}
  set: {objective: {features: 16, lambda: 1}}
- when: {narrow: true}
  set: {objective: {lambda: 0.01}}
- when: {samples: vectors, sampler: adam}
  set: {sampler: {lr: 3e-3}, critic_sampler: {lr: 1.5e-3}, train: {critic_steps: 2}}
- when: {samples: vectors, sampler: sgd}
  set: {critic_sampler: {lr: 3e-3}}
- when: {samples: vectors, sampler: [sghmc, sgld, sgnht]}
  set: {sampler: {lr: 1.6e-3}, chains: {generator: 4}}
