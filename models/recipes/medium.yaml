# A regular: it plays for the margin, and has met all kinds of scripted opponents.
players: [3, 3, 3, 4, 5, 6, 7]
rules: [standard, standard, tactical, short]
steps: 8M
seed: 302
encoder: derived
hidden: [32, 32]
reward: margin
league: { selfPlay: 0.05, scripted: 1, snapshots: 0 }
ppo: { games: 256, shards: 1, lambda: 0.5, finalEntropy: 0.01 }
