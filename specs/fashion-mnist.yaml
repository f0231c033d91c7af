# Fisher GAN on Fashion-MNIST, sized for two CPU cores.
data: fashion-mnist
objective: fisher
train: {steps: 5000}
