- when: {samples: vectors}
  set: {objective: {clip: 0.3}}
- when: {samples: vectors, sampler: [adam, rmsprop]}
  set: {sampler: {lr: 1e-3}, critic_sampler: {lr: 1e-3}, train: {critic_steps: 3}}
- when: {samples: vectors, sampler: [sghmc, sgld, sgnht]}
  set: {sampler: {lr: 2e-4}, critic_sampler: {lr: 5e-4}}
# Plain descent diverges on the steep critic that the wider clip allows.
- when: {samples: vectors, sampler: sgd}
  set: {objective: {clip: 0.1}, sampler: {lr: 2e-3}, critic_sampler: {lr: 0.3}, train: {critic_steps: 5}}
- when: {samples: images, sampler: sgd}
  set: {sampler: {lr: 3e-2}, critic_sampler: {lr: 3e-3}}
