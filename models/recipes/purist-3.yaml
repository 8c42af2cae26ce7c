# A league member for three players: pure self-play.
steps: 16M
seed: 107
encoder: derived
league: { selfPlay: 1, scripted: 0, snapshots: 0 }
ppo: { learningRate: 2e-3, entropy: 0.04, finalEntropy: 0.008, lambda: 0.9 }
