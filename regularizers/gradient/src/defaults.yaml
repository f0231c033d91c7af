- set: {critic: {norm: none}}
- when: {generator: dcgan, sampler: adam}
  set: {sampler: {lr: 3e-3}, critic_sampler: {lr: 3e-3}}
