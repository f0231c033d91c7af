- when: {samples: images}
  set: {critic: {norm: layer}}
- when: {generator: dcgan, sampler: adam}
  set: {sampler: {lr: 5e-3, betas: [0, 0.99]}, critic_sampler: {lr: 1e-3, betas: [0, 0.99]}}
