- when: {samples: vectors}
  set:
    sampler: {lr: 1.5e-3, betas: [0.5, 0.99]}
    critic_sampler: {lr: 5e-4, betas: [0.5, 0.99]}
- when: {samples: images}
  set:
    sampler: {lr: 5e-4, betas: [0.5, 0.99]}
    critic_sampler: {lr: 5e-4, betas: [0.5, 0.99]}
- when: {generator: dcgan, generator.norm: [null, batch, conditional-batch]}
  set:
    sampler: {lr: 4e-3}
    critic_sampler: {lr: 7e-4}
# Against a critic with layer norm, the generator needs a higher rate, and both players do better without momentum.
- when: {generator: dcgan, generator.norm: [null, batch, conditional-batch], critic.norm: layer}
  set:
    sampler: {lr: 6e-3, betas: [0, 0.99]}
    critic_sampler: {lr: 1e-3, betas: [0, 0.99]}
# A critic whose weights are normalised needs larger steps, and both players do better without momentum.
- when: {generator: dcgan, critic.norm: spectral}
  set:
    sampler: {lr: 3e-3, betas: [0, 0.99]}
    critic_sampler: {lr: 3e-3, betas: [0, 0.99]}
