# The generalist, trained on only to win. Its copies then give up as many opponents do, and it learns to expect that.
start: runs/recipes/generalist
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
steps: 700M
seed: 406
league:
  selfPlay: 0.36
  scripted: 0.15
  evolved: 0.13
  snapshots: 0.06
  members:
    - { agent: champion-1, weight: 0.06 }
    - { agent: runs/recipes/generalist, weight: 0.04 }
    - { agent: runs/recipes/careless, weight: 0.06, players: [4, 5, 6, 7], rules: standard }
    - { agent: runs/recipes/loner-1, weight: 0.06, players: 3, rules: standard }
    - { agent: runs/recipes/loner-2, weight: 0.06, players: 3, rules: standard }
    - { agent: runs/recipes/loner-3, weight: 0.08, players: 3, rules: standard }
    - { agent: threshold:0, weight: 0.12, players: [4, 5, 6, 7] }
    - { agent: threshold:5, weight: 0.08, players: [4, 5, 6, 7] }
    - { agent: threshold:10, weight: 0.03, players: [4, 5, 6, 7] }
  mixed: 0.12
  outnumber: 0.08
  noHistory: 0.06
ppo: { games: 2048, horizon: 64, minibatches: 8, shards: 16, learningRate: 4.5e-3, entropy: 0.035 }
evaluation: { against: [threshold:10, advice, champion-1], deals: 1000, every: 50M }
