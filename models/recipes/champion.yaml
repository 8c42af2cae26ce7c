# The champion's last stage imitates the one before, less its slips on the last card. The others are in stages/.
start: runs/recipes/finalist
teacher: models/recipes/teachers/champion.mjs
players: [3, 3, 3, 3, 3, 3, 3, 4, 5, 5, 5, 6, 7, 7]
rules:
  [
    standard,
    standard,
    standard,
    standard,
    standard,
    standard,
    standard,
    standard,
    standard,
    standard,
    standard,
    standard,
    tactical,
    short,
    { chips: 7, removed: 12 },
    { chips: 15, removed: 5 },
  ]
houseRules: true
steps: 12M
seed: 409
# Stored configs that start from the champion name its encoder and its layers, so those never change.
encoder: habits
hidden: [128, 128]
shaping: 0.08
finalShaping: 0.08
league: { selfPlay: 0.6, scripted: 0.4, snapshots: 0, noHistory: 0.06 }
ppo:
  {
    games: 2048,
    minibatches: 8,
    thinning: 1,
    shards: 16,
    learningRate: 5e-4,
    finalLearningRate: 1e-5,
    entropy: 0.01,
    finalEntropy: 0.005,
    lambda: 0.95,
  }
evaluation: { against: [] }
