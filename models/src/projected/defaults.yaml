- set: {objective: hinge, augment: [flip], train: {steps: 2400, batch: 16}}
# It keeps a large set's variety. A generator can cover a small set without it.
- when: {written.objective: false, few: false}
  set: {regularizers: [{type: mean-matching, weight: 25}]}
- when: {generator: dcgan}
  set: {generator: {width: 64, latent: 32, upsampling: nearest}}
- when: {sampler: adam}
  set: {critic_sampler: {lr: 1e-3, betas: [0, 0.99]}}
- when: {sampler: adam, generator: [dcgan, resnet]}
  set: {sampler: {lr: 1e-3, betas: [0, 0.99]}}
- when: {sampler: adam, generator: [dcgan, resnet], few: true}
  set: {sampler: {lr: 2e-3}}
# A generator that starts trained must move far in few steps, and keep its variety meanwhile.
- when: {init: true, written.objective: false}
  set: {regularizers: [{type: mean-matching, weight: 25}]}
- when: {init: true, sampler: adam, generator: [dcgan, resnet]}
  set: {sampler: {lr: 3e-3}}
