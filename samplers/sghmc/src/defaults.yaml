- when: {samples: vectors}
  set: {chains: {generator: 10}, sampler: {lr: 8e-4}, critic_sampler: {lr: 8e-4}}
- when: {samples: images}
  set: {chains: {generator: 2}, sampler: {lr: 3e-4}, critic_sampler: {lr: 3e-4}}
- when: {generator: dcgan, generator.norm: [null, batch, conditional-batch]}
  set: {sampler: {lr: 2e-3}, critic_sampler: {lr: 4e-4}}
# Each cycle but the first gives samples.
- when: {sampler.schedule: cyclical}
  set: {sampler: {burn_in: 25%, keep: 12}}
