# A Fashion-MNIST generator that is told the class. `class_match` asks an independent classifier whether it obeys.
data: fashion-mnist
objective: fisher
generator: {width: 16}
critic: {width: 16}
labels: {conditional: true}
train: {steps: 1500}
eval: {every: 25%, metrics: [fid, class-match]}
