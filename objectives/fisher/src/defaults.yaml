# Nothing bounds the size of the gradient, and plain descent takes it as it comes.
- when: {samples: vectors, sampler: sgd}
  set: {critic_sampler: {lr: 3e-3}}
- when: {samples: images, sampler: sgd}
  set: {sampler: {lr: 3e-2}, critic_sampler: {lr: 1e-3}}
