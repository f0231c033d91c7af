# MNIST with 100 labels, sized for a CPU. Each seed draws its own labels, and `error` is on all 10,000 test images.
# The settings were chosen by `validation_error`: the start of `fixmatch` on seeds 0 and 1, and the rest on other seeds.
data: {type: mnist, size: 24}
generator: {type: dcgan, width: 16}
critic: {type: conv-ssl, width: 16, dropout: 0.2, input_dropout: 0}
objective: {type: fisher, rho: 1e-3}
augment: [warp]
sampler: {type: adam, lr: 4e-3, betas: [0, 0.99]}
critic_sampler: {type: adam, lr: 2e-3, betas: [0, 0.99]}
labels: {count: 100, head: k-plus-one, critic_weight: 3}
train: {steps: 6000, average: 0.995}
eval: {every: 25%, metrics: []}
compare:
  seeds: 3
  variants:
    fisher: {}
    fisher-consistency:
      regularizers: [{type: fixmatch, weight: 10, start: 2000, confidence: 0.8}]
      train: {steps: 3600}
    bayesian:
      objective: standard
      labels: {head: fake-class, critic_weight: 1}
      chains: {generator: 2}
      sampler: {type: sghmc, lr: 2e-3}
      critic_sampler: {type: sghmc, lr: 1e-3, burn_in: 80%, keep_every: 2%, keep: 10}
      train: {steps: 600}
      eval: {every: 100%}
    ensemble:
      objective: standard
      labels: {head: fake-class, critic_weight: 1}
      chains: {generator: 2}
      train: {steps: 600}
      eval: {every: 100%}
