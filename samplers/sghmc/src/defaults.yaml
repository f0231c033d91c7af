- when: {samples: vectors}
  set: {chains: {generator: 10}}
- when: {samples: images}
  set: {chains: {generator: 2}}
