# What a spec gets where neither it nor any of its plugins says otherwise.
- set: {sampler: adam}

- when: {samples: vectors}
  set:
    objective: wgan-gp
    generator: {type: mlp, latent: 16, hidden: [64, 64, 64]}
    critic: {type: mlp, hidden: [128, 128], gain: 2.4}
    train: {steps: 6000}
- when: {samples: vectors, narrow: true}
  set:
    generator: {latent: 4, hidden: [32, 32, 32, 32]}
    critic: {hidden: [64, 64, 64]}
# With a lower gain, so deep a generator starts as a point, and a short run may never spread it.
- when: {samples: vectors, narrow: true, written.generator.hidden: false}
  set: {generator: {gain: 2.4}}

- when: {samples: images}
  set:
    objective: fisher
    generator: dcgan
    critic: dcgan
# Photos, where the spec leaves the whole method open.
- when: {colour: true, known_modes: false, method: false}
  set: {critic: projected}
- when: {samples: images, generator: mlp}
  set: {generator: {latent: 100, hidden: [256, 512]}}
- when: {samples: images, critic: mlp}
  set: {critic: {hidden: [512, 256]}}

# Scoring. Later rules are applied first, so this one also sees the network that those below choose.
- when: {eval.features: dinov2}
  set: {eval: {every: 20%, samples: 1000, real_samples: 2000}}
- when: {samples: vectors, known_modes: true}
  set: {eval: {metrics: [modes, swd]}}
# With more real samples than generated ones, even real data would fall well short of full `coverage`.
- when: {samples: vectors, known_modes: true, written.eval.samples: false}
  set: {eval: {real_samples: 2500}}
- when: {samples: vectors, known_modes: false}
  set: {eval: {metrics: [swd, mmd, copied], features: standardized, every: 20%, real_samples: 5000}}
- when: {samples: images}
  set: {eval: {metrics: [fid, kid, copied]}}
# Only on grey images does a small classifier of the data's own classes see enough.
- when: {samples: images, classes: false}
  set: {eval: {features: dinov2}}
- when: {colour: true, known_modes: false}
  set: {eval: {features: dinov2}}
# These two scores need class logits.
- when: {samples: vectors, known_modes: false, eval.metrics: is}
  set: {eval: {features: raw}}
- when: {samples: images, classes: false, eval.metrics: is}
  set: {eval: {features: inception}}
- when: {colour: true, classes: true, eval.metrics: [is, class-match]}
  set: {eval: {features: classifier}}
