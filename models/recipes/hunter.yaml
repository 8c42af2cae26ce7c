# A league member that feeds on scripted opponents.
players: [3, 3, 3, 3, 3, 4, 4, 5, 6, 7]
rules: [standard, standard, standard, tactical, short]
steps: 30M
seed: 105
league: { selfPlay: 0.55, scripted: 0.45, snapshots: 0, mixed: 0.1 }
ppo: { learningRate: 3e-3, entropy: 0.04, finalEntropy: 0.008 }
