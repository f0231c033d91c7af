# Batch norm mixes the samples of a batch, so that none has a slope of its own.
- when: {samples: images, independent_scores: true}
  set: {critic: {norm: layer}}
