# Large steps spread the chains over the modes, and a long, deep fall then sharpens them. The generators' noise gives the modes
# their width. The critic stays cold, and ten times as quick, or the chains would drift off their modes unseen while samples are kept.
- when: {narrow: true, sampler: sghmc}
  set:
    sampler: {lr: 1.6e-3, temperature: 1, schedule: {start: 30%, end: 95%, floor: 0.005}}
    critic_sampler: {lr: 1e-3, temperature: 0.01, schedule: {start: 30%, end: 95%, floor: 0.05}}
