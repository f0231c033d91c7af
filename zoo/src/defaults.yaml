# What a spec gets where neither it nor any of its plugins says otherwise.
- set: {sampler: adam}

- when: {samples: vectors}
  set:
    objective: wgan-gp
    generator: {type: mlp, latent: 16, hidden: [64, 64, 64]}
    critic: {type: mlp, hidden: [128, 128], gain: 2.4}
    train: {steps: 6000}
    eval: {metrics: [swd, mmd]}
- when: {samples: vectors, narrow: true}
  set:
    generator: {latent: 4, hidden: [32, 32, 32]}
    critic: {hidden: [64, 64, 64]}
- when: {samples: vectors, modes: true}
  set: {eval: {metrics: [modes, swd]}}

- when: {samples: images}
  set:
    objective: fisher
    generator: dcgan
    critic: dcgan
    eval: {metrics: [fid, kid]}
# Inception needs a download, and an hour of a CPU for the evaluations of one run.
- when: {samples: images, classes: false}
  set: {eval: {features: random}}
- when: {samples: images, generator: mlp}
  set: {generator: {latent: 100, hidden: [256, 512]}}
- when: {samples: images, critic: mlp}
  set: {critic: {hidden: [512, 256]}}

- when: {labels.head: k-plus-one}
  set: {labels: {critic_weight: 1.5}}
- when: {labels.head: projection}
  set: {labels: {conditional: true, critic_weight: 0, generator_weight: 0}}
