# Every objective at its defaults, with an optimizer and with a posterior sampler, on two mixtures.
eval: {every: 100%, metrics: [modes]}
compare:
  seeds: 3
  datasets:
    ring: {data: ring}
    uneven:
      data:
        type: mixture
        centres: [[5000, 100, -300], [5600, 150, 0], [4300, 700, 100], [5100, -500, 400], [4500, -200, -500]]
        weights: [10, 5, 3, 1, 1]
        deviation: 25
  grid:
    objective: [standard, hinge, least-squares, relativistic, wgan-clip, wgan-gp, fisher, sobolev, mmd, cramer, f-gan, san]
    sampler: [adam, sghmc]
