# Each lower level learns its moves from its teacher in teachers/, and its win shares from its own games.
players: [{ players: 3, weight: 2 }, 4, 5, 6, 7]
rules:
  - { rules: standard, weight: 20 }
  - tactical
  - { chips: 7, removed: 12 }
  - { chips: 15, removed: 5 }
houseRules: true
series: 1
steps: 10M
encoder: derived
shaping: 0
league: { selfPlay: 0.3, scripted: 0.5, tuned: 0.2, swaps: 0, noHistory: 0.15, hiddenChips: 0.2 }
ppo:
  {
    games: 512,
    horizon: 32,
    minibatches: 16,
    thinning: 2,
    learningRate: 0.008,
    finalLearningRate: 2e-5,
    valueWeight: 0.5,
  }
evaluation: { against: [], every: 1M }
