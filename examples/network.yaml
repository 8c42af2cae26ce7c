# The settings of network.mjs. Without --network, they train the ReLU stack to compare it with.
encoder: combined
steps: 2M
ppo: { shards: 2 }
