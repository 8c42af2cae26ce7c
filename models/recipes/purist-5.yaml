# A league member for three players: a short spell of pure self-play.
steps: 7M
seed: 109
encoder: derived
league: { selfPlay: 1, scripted: 0, snapshots: 0 }
ppo: { games: 512, learningRate: 3e-3, entropy: 0.03, finalEntropy: 0.006, lambda: 0.95 }
