# Every method on Fashion-MNIST with the same small networks and the same number of steps, sized for two CPU cores.
data: fashion-mnist
generator: {width: 16}
critic: {width: 16}
train: {steps: 1200}
eval: {every: 25%, metrics: [fid, precision, recall], real_samples: 5000}
compare:
  seeds: 3
  variants:
    standard: {objective: standard}
    wgan-clip: {objective: wgan-clip}
    wgan-gp: {objective: wgan-gp}
    fisher: {objective: fisher}
    bayesian: {objective: standard, sampler: sghmc}
    ensemble: {objective: standard, chains: {generator: 2}}
    relativistic-r1-r2:
      objective: relativistic
      regularizers: [r1, r2]
      sampler: {lr: 5e-3, betas: [0, 0.99]}
      critic_sampler: {lr: 1e-3, betas: [0, 0.99]}
    hinge-spectral:
      objective: hinge
      critic: {norm: spectral}
      sampler: {lr: 3e-3, betas: [0, 0.99]}
      critic_sampler: {lr: 3e-3, betas: [0, 0.99]}
