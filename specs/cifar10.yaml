# Fisher GAN on CIFAR-10 with the default networks. For a folder of image files:
#   --set 'data={type: images, path: FOLDER}'
data: cifar10
objective: fisher
train: {steps: 20000}
