# Either network brings the other, and the two bring the paper's loss.
- set: {generator: stylegan2, critic: stylegan2}
- when: {critic: stylegan2, written.objective: false}
  set: {objective: standard, regularizers: [{type: r1, gamma: 0.1, every: 16}]}
# Weights are stored at a spread of 1, so they need larger steps.
- when: {generator: stylegan2, sampler: adam}
  set: {sampler: {lr: 1e-2, betas: [0, 0.99]}}
- when: {critic: stylegan2, sampler: adam}
  set: {train: {batch: 32}, critic_sampler: {lr: 1e-2, betas: [0, 0.99]}}
