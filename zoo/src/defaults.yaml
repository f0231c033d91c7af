# What a spec gets where neither it nor any of its plugins says otherwise.
- set: {objective: fisher, sampler: adam}

- when: {samples: vectors}
  set:
    generator: mlp
    critic: mlp
    train: {steps: 4000, batch: 128}
    eval: {metrics: [swd, mmd]}
- when: {samples: vectors, modes: true}
  set: {eval: {metrics: [modes, swd]}}

- when: {samples: images}
  set:
    generator: dcgan
    critic: dcgan
    train: {steps: 5000, batch: 64}
    eval: {metrics: [fid, kid]}
- when: {samples: images, generator: mlp}
  set: {generator: {latent: 100, hidden: [256, 512]}}
- when: {samples: images, critic: mlp}
  set: {critic: {hidden: [512, 256]}}

- when: {labels.head: k-plus-one}
  set: {labels: {critic_weight: 1.5}}
- when: {labels.head: projection}
  set: {labels: {conditional: true, critic_weight: 0, generator_weight: 0}}
