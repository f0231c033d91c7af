# R3GAN on CIFAR-10, with networks and a length that suit a CPU.
data: cifar10
generator: r3gan
critic: r3gan
augment: [flip]
train: {steps: 5000}
