- when: {samples: images, independent_scores: true}
  set: {critic: {norm: layer}}
- when: {objective.repulsive: true}
  set: {critic: {norm: spectral}}
