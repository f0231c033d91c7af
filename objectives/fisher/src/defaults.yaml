# The constraint bounds the scores but not their slope, so a free critic turns into steps, which pull no sample across a gap. The
# decay keeps it smooth. A small ρ keeps an early swing from winding λ up, since λ falls by at most ρ a step.
- when: {narrow: true, sampler: adam, labels: false, critic.norm: [null, none]}
  set:
    objective: {gap_decay: 0.04, rho: 1e-3}
    sampler: {lr: 1e-2, betas: [0.6, 0.8], schedule: {start: 15%, floor: 0.03}}
    critic_sampler: {lr: 1.4e-3, betas: [0, 0.8], schedule: {start: 15%, floor: 0.1}}
    train: {batch: 128}
# Nothing bounds the size of the gradient, and plain descent takes it as it comes.
- when: {samples: vectors, sampler: sgd}
  set: {critic_sampler: {lr: 3e-3}}
- when: {samples: images, sampler: sgd}
  set: {sampler: {lr: 3e-2}, critic_sampler: {lr: 1e-3}}
