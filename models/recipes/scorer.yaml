# A league member that minds only its own score.
players: [3, 3, 3, 3, 3, 4, 4, 5, 6, 7]
rules: [standard, standard, standard, tactical, short]
steps: 12M
seed: 103
encoder: derived
reward: score
league: { selfPlay: 1, scripted: 0, snapshots: 0 }
ppo: { learningRate: 3e-3, entropy: 0.04, finalEntropy: 0.008 }
