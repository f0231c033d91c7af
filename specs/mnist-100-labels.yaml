# MNIST with 100 labels, sized for a CPU. Each seed draws its own labels, and `error` is on all 10,000 test images.
# The settings were chosen by `validation_error`, on another seed.
data: mnist
generator: {type: dcgan, width: 16}
critic: {type: mlp, hidden: [400, 250, 250], input_noise: 0.5, noise: 0.3, slope: 0, gain: 2}
objective: {type: fisher, rho: 1e-3}
sampler: {type: adam, lr: 4e-3}
critic_sampler: {type: adam, lr: 1e-3, betas: [0.5, 0.999]}
labels: {count: 100, head: k-plus-one}
train: {steps: 7000, average: 0.995}
eval: {every: 50%, metrics: []}
compare:
  seeds: 3
  variants:
    fisher: {}
    fisher-agreement:
      generator: {width: 8}
      critic: {type: dcgan, width: 20, norm: layer}
      critic_sampler: {lr: 2e-3}
      augment: [{type: diffaugment, color: false, translation: 0.07, cutout: 0.3}]
      labels: {agreement_weight: 4}
      train: {steps: 3500}
    bayesian:
      generator: {width: 8}
      objective: standard
      labels: {head: fake-class}
      chains: {generator: 2}
      sampler: {type: sghmc, lr: 1.5e-3}
      critic_sampler: {type: sghmc, lr: 5e-4, burn_in: 80%, keep_every: 2%, keep: 10}
      train: {steps: 2000}
    ensemble:
      generator: {width: 8}
      objective: standard
      labels: {head: fake-class}
      chains: {generator: 2}
      train: {steps: 2000}
