# Fisher GAN with and without R1, and SGHMC beside an Adam ensemble, on two data sets with equal tuning. It reads the
# folder `photos` in the working folder.
compare:
  seeds: 5
  control: fisher
  datasets:
    photos:
      data: {type: images, path: photos, size: 32}
      generator: {width: 16}
      critic: {width: 16}
      train: {steps: 1000}
      eval: {every: 50%}
    ring:
      data: ring
  variants:
    fisher: {objective: fisher}
    fisher-r1: {objective: fisher, regularizers: [r1]}
    sghmc: {objective: standard, sampler: sghmc, chains: {generator: 2}}
    ensemble: {objective: standard, sampler: adam, chains: {generator: 2}}
  tune:
    seeds: 1
    grid:
      sampler.lr: [1e-3, 4e-3]
      critic_sampler.lr: [5e-4, 2e-3]
