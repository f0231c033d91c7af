# Settings that suit this plugin. They never override a spec. For example:
#
# - when: {samples: images}
#   set: {train: {critic_steps: 2}, sampler: {lr: 2e-4}}
