# Five kinds of network on CIFAR-10, each with its own loss, in the same time.
data: cifar10
eval: {every: 100%, metrics: [fid, kid, precision, recall]}
compare:
  seeds: 3
  budget: {seconds: 300}
  variants:
    dcgan:
      generator: {type: dcgan, width: 32, latent: 100, upsampling: transposed}
      critic: {type: dcgan, norm: layer}
      sampler: {lr: 6e-3, betas: [0, 0.99]}
      critic_sampler: {lr: 1e-3, betas: [0, 0.99]}
      train.batch: 32
    resnet:
      generator: {type: resnet, width: 32}
      critic: {type: resnet, width: 32, norm: spectral}
      objective: hinge
      sampler: {lr: 2e-3, betas: [0, 0.99]}
      critic_sampler: {lr: 2e-3, betas: [0, 0.99]}
      train.batch: 32
    stylegan2: {generator: stylegan2, critic: stylegan2}
    r3gan: {generator: r3gan, critic: r3gan}
    projected: {critic: projected}
