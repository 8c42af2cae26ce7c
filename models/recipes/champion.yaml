# The champion goes on from its frozen predecessor, and learns to read its rivals through series of games.
# Twice the steps from nothing win a point more in later games on the benchmark, but do not clearly beat `hard`.
start: champion-3
encoder: profiles
players: [{ players: 3, weight: 6 }, 4, { players: 5, weight: 2.5 }, 6, { players: 7, weight: 2 }]
rules:
  - { rules: standard, weight: 50 }
  - tactical
  - short
  - { chips: 7, removed: 12 }
  - { chips: 15, removed: 5 }
  - { minCard: 10, removed: 6 }
  - { maxCard: 24, removed: 6 }
houseRules: true
series: 4
steps: 700M
# A little of the reward stays the margin, so that a lost player still minds its score.
shaping: 0.08
finalShaping: 0.08
league:
  selfPlay: 0.16
  scripted: 0.38
  tuned: 0.22
  evolved: 0.06
  responses: 0.06
  rounds: 2
  responseSteps: 20M
  members: [{ agent: champion-3, weight: 0.15 }]
  mixed: 0.15
  swaps: 0.15
  noHistory: 0.07
  hiddenChips: 0.06
ppo: { games: 1024, learningRate: 0.003, finalLearningRate: 1e-5, entropy: 0.03, finalEntropy: 0.008 }
evaluation: { against: [], every: 40M }
