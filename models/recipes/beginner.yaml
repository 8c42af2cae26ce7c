# It learns its moves from a teacher, and its win shares from its own games.
teacher: models/recipes/teachers/beginner.mjs
players: [3, 3, 4, 5, 6, 7]
rules: [standard, standard, standard, tactical, short, { chips: 7, removed: 12 }, { chips: 15, removed: 5 }]
houseRules: true
steps: 6M
seed: 411
encoder: derived
hidden: [64, 64]
shaping: 0
league: { selfPlay: 0.4, scripted: 0.6, snapshots: 0 }
ppo: { games: 512, minibatches: 16, thinning: 1, shards: 4, learningRate: 8e-3, finalLearningRate: 2e-5 }
evaluation: { against: [] }
