# Figure 3 for a CPU. The larger ρ tightens the constraint within the run.
data: fashion-mnist
generator: {width: 16}
critic: {width: 16}
objective: {type: fisher, rho: 1e-2}
train: {steps: 1200}
eval: {every: 5%, metrics: []}
