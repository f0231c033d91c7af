- when: {generator: dcgan}
  set:
    sampler: {lr: 1e-1}
    critic_sampler: {lr: 1e-2}
