# The champion goes on from its frozen predecessor, with whole-game returns, against a league that is mostly styles.
start: champion-2
players: [{ players: 3, weight: 5 }, 4, { players: 5, weight: 2 }, 6, { players: 7, weight: 2 }]
rules:
  - { rules: standard, weight: 50 }
  - tactical
  - short
  - { chips: 7, removed: 12 }
  - { chips: 15, removed: 5 }
  - { minCard: 10, removed: 6 }
  - { maxCard: 24, removed: 6 }
houseRules: true
series: 1
steps: 800M
# A little of the reward stays the margin, so that a lost player still minds its score.
shaping: 0.08
finalShaping: 0.08
league:
  selfPlay: 0.22
  scripted: 0.4
  tuned: 0.24
  evolved: 0.08
  responses: 0.06
  rounds: 3
  responseSteps: 20M
  members: []
  mixed: 0.15
  swaps: 0
  noHistory: 0.08
  hiddenChips: 0.06
ppo: { games: 1024, learningRate: 0.0035, finalLearningRate: 1e-5, entropy: 0.035, finalEntropy: 0.008 }
evaluation: { against: [], every: 40M }
