# The critic that `ganzoo distance` trains. The generator is not used, and the data's block is never loaded.
objective: {type: fisher, rho: 1e-2, gap_decay: 0}
data: {type: npy, path: .}
generator: {type: mlp, hidden: []}
critic: {norm: none}
critic_sampler: {type: adam, lr: 2e-3, betas: [0.9, 0.999], schedule: {start: 30%, floor: 0}}
chains: {generator: 1, critic: 1}
train: {steps: 3000}
eval: {metrics: []}
