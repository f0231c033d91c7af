- when: {samples: images}
  set: {critic: {norm: none}}
