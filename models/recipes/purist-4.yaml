# A league member for three players: pure self-play that stays close to the margin.
steps: 16M
seed: 108
encoder: derived
shaping: 1
league: { selfPlay: 1, scripted: 0, snapshots: 0 }
ppo: { learningRate: 4e-3, entropy: 0.05, finalEntropy: 0.01, lambda: 0.85 }
