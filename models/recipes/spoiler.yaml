# A league member that plays for the margin over the others.
players: [3, 3, 3, 3, 3, 4, 4, 5, 6, 7]
rules: [standard, standard, standard, tactical, short]
steps: 15M
seed: 104
encoder: derived
reward: margin
league: { selfPlay: 1, scripted: 0, snapshots: 0 }
ppo: { learningRate: 3e-3, entropy: 0.04, finalEntropy: 0.008 }
