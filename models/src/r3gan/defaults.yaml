# Either network brings the other, and the two bring the paper's loss.
- set: {generator: r3gan, critic: r3gan}
- when: {critic: r3gan, written.objective: false}
  set: {objective: relativistic, regularizers: [{type: r1, gamma: 0.1}, {type: r2, gamma: 0.1}]}
- when: {critic: r3gan, sampler: adam}
  set: {train: {batch: 32}, sampler: {lr: 4e-3, betas: [0, 0.9]}, critic_sampler: {lr: 4e-3, betas: [0, 0.9]}}
