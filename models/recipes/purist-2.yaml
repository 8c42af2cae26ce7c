# A league member: pure self-play again, with no shaping and less exploration.
players: [3, 3, 3, 3, 3, 4, 4, 5, 6, 7]
rules: [standard, standard, standard, tactical, short]
steps: 20M
seed: 102
encoder: derived
shaping: 0
league: { selfPlay: 1, scripted: 0, snapshots: 0 }
ppo: { learningRate: 3e-3, lambda: 0.9, entropy: 0.02, finalEntropy: 0.004 }
