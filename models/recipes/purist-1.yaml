# A league member: pure self-play, which settles on a convention of its own.
players: [3, 3, 3, 3, 3, 4, 4, 5, 6, 7]
rules: [standard, standard, standard, tactical, short]
steps: 25M
seed: 101
encoder: derived
league: { selfPlay: 1, scripted: 0, snapshots: 0 }
ppo: { learningRate: 3e-3, entropy: 0.04, finalEntropy: 0.008 }
