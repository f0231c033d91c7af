- when: {samples: images, independent_scores: true}
  set: {critic: {norm: layer}}
- when: {samples: images, objective.repulsive: true}
  set: {critic: {norm: spectral}}
- when: {samples: vectors, objective.repulsive: false}
  set: {objective: {linear: 10, lambda: 0.1, decay: 10}}
- when: {samples: vectors, sampler: adam, objective.repulsive: false}
  set: {sampler: {lr: 3e-3}, critic_sampler: {lr: 1.5e-3}}
# The kernels take the square of all generators' samples.
- when: {samples: vectors, sampler: [sghmc, sgld, sgnht]}
  set: {chains: {generator: 2}}
# The linear kernel makes the gradient large, and plain descent takes it as it comes.
- when: {samples: vectors, sampler: sgd, objective.repulsive: false}
  set: {sampler: {lr: 3e-3}, critic_sampler: {lr: 5e-4}}
