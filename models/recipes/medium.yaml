# A regular: the hard opponent after a spell of playing only threshold bots, for the margin.
start: runs/recipes/hard
players: [3, 3, 3, 4, 5, 6, 7]
rules: [standard, standard, tactical, short]
seed: 301
steps: 6M
reward: margin
league:
  {
    selfPlay: 0,
    scripted: 0,
    snapshots: 0,
    mixed: 1,
    noHistory: 0.5,
    members: [threshold:1, threshold:6, threshold:16],
  }
ppo: { games: 256, shards: 1, learningRate: 2e-3, lambda: 0.4, entropy: 0.15, finalEntropy: 0.05 }
