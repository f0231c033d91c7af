- when: {samples: images}
  set: {critic: {norm: layer}}
