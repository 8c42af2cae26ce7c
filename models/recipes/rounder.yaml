# A league member trained against a league of its own.
players: [3, 3, 3, 3, 3, 4, 4, 5, 6, 7]
rules: [standard, standard, standard, tactical, short]
steps: 25M
seed: 106
league: { selfPlay: 0.3, scripted: 0.45 }
ppo: { learningRate: 3e-3, entropy: 0.04, finalEntropy: 0.008 }
