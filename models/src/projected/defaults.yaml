- set: {objective: hinge, augment: [flip, {type: diffaugment, cutout: 0}], train: {batch: 16}}
- when: {sampler: adam}
  set: {critic_sampler: {lr: 1e-3, betas: [0, 0.99]}}
- when: {sampler: adam, generator: dcgan}
  set: {sampler: {lr: 2e-3, betas: [0, 0.99]}}
