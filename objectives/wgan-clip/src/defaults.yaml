- when: {samples: vectors}
  set: {objective: {clip: 0.3}}
- when: {samples: vectors, sampler: [adam, rmsprop]}
  set: {sampler: {lr: 1e-3}, critic_sampler: {lr: 1e-3}, train: {critic_steps: 3}}
- when: {samples: vectors, sampler: [sghmc, sgld, sgnht]}
  set: {sampler: {lr: 2e-4}, critic_sampler: {lr: 5e-4}}
# Plain descent diverges on this steep critic at any larger step.
- when: {samples: vectors, sampler: sgd}
  set: {sampler: {lr: 3e-4, momentum: 0}, critic_sampler: {lr: 1e-2}, train: {critic_steps: 3}}
- when: {samples: images, sampler: sgd}
  set: {sampler: {lr: 3e-2}, critic_sampler: {lr: 3e-3}}
