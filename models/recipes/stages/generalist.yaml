# Release 1.0's champion, trained on in a league of everything. Rules and sizes are listed by share.
start: champion-1
players: [3, 3, 3, 3, 3, 3, 4, 5, 5, 6, 7, 7]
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
    tactical,
    short,
    { chips: 7, removed: 12 },
    { chips: 15, removed: 5 },
  ]
houseRules: true
steps: 800M
seed: 401
encoder: habits
hidden: [128, 128]
shaping: 0.08
finalShaping: 0.08
league:
  selfPlay: 0.36
  scripted: 0.22
  evolved: 0.16
  snapshots: 0.04
  responses: 0.13
  rounds: 3
  responseSteps: 25M
  members: [{ agent: champion-1, weight: 0.09 }]
  mixed: 0.15
  outnumber: 0.15
  noHistory: 0.08
  sampling: 0.5
  bias: 2
ppo:
  games: 2048
  horizon: 64
  minibatches: 8
  thinning: 1
  shards: 16
  optimizer: muon
  learningRate: 4e-3
  finalLearningRate: 2e-5
  entropy: 0.04
  finalEntropy: 0.005
  lambda: 0.95
evaluation: { against: [threshold:10, advice, champion-1], deals: 1000, every: 50M }
