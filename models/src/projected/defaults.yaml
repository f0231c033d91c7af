- set: {objective: hinge, train: {steps: 3000, batch: 16}}
- when: {generator: dcgan}
  set: {generator: {width: 64, latent: 32}}
# Changes of colour hide the samples' own colours from the critic, so only a set that it could learn by heart gets them.
- set: {augment: [flip, {type: diffaugment, color: false, cutout: 0}]}
- when: {few: true}
  set: {augment: [flip, diffaugment]}
- when: {sampler: adam}
  set: {critic_sampler: {lr: 1e-3, betas: [0, 0.99]}}
- when: {sampler: adam, generator: [dcgan, resnet]}
  set: {sampler: {lr: 2e-3, betas: [0, 0.99]}}
