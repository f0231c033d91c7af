# StyleGAN2 on CIFAR-10, with networks and a length that suit a CPU.
data: cifar10
generator: stylegan2
critic: stylegan2
augment: [flip]
train: {steps: 8000}
