data: {type: ring, count: 100}
generator: {hidden: [4]}
critic: {hidden: [4]}
train: {steps: 4, log_every: 4}
eval: {every: 4, samples: 50, metrics: [modes, kid]}
device: cpu
compare: {seeds: 1, rank_by: kid, tune: {seeds: 1, grid: {train.batch: [8, 16]}}}
