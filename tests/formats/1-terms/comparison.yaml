data: {type: ring, count: 100}
objective: fisher
generator: {hidden: [4]}
critic: {hidden: [4], noise: 0.1}
labels: {head: k-plus-one, count: 16, agreement_weight: 0.5, consistency_weight: 2, consistency_from: 4, confidence: 0.3}
train: {steps: 20, log_every: 10, checkpoint_every: 20}
eval: {every: 20, samples: 50, metrics: [swd]}
device: cpu
compare: {seeds: 1}
