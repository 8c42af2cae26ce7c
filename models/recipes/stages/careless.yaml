# A sparring partner for the large tables. It plays only to win, and so takes cards freely once it has lost.
start: runs/recipes/generalist
players: [4, 5, 5, 6, 7, 7]
steps: 50M
seed: 402
league: { selfPlay: 0.6, scripted: 0.4, snapshots: 0 }
ppo: { games: 2048, horizon: 64, minibatches: 16, shards: 16, learningRate: 6e-3, entropy: 0.04 }
evaluation: { against: [] }
