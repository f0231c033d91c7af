# Batch norm mixes the samples of a batch, so that none has a gradient of its own.
- when: {samples: images}
  set: {critic: {norm: layer}}
