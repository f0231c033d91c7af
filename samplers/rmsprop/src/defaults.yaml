- when: {samples: vectors}
  set:
    sampler: {lr: 2e-3}
    critic_sampler: {lr: 1e-3}
- when: {samples: images}
  set:
    sampler: {lr: 5e-4}
    critic_sampler: {lr: 5e-4}
- when: {generator: dcgan, generator.norm: [null, batch, conditional-batch]}
  set:
    sampler: {lr: 2e-3}
    critic_sampler: {lr: 7e-4}
