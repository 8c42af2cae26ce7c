# The champion's third stage learns to mind its score when it has lost, among opponents who mostly don't.
start: runs/recipes/contender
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
steps: 170M
seed: 408
shaping: 0.08
finalShaping: 0.08
league:
  selfPlay: 0.2
  scripted: 0.15
  evolved: 0.1
  snapshots: 0
  members:
    - { agent: champion-1, weight: 0.07 }
    - { agent: runs/recipes/contender, weight: 0.25 }
    - { agent: runs/recipes/exploiter, weight: 0.2, players: 3, rules: standard }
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
ppo: { games: 2048, horizon: 64, minibatches: 8, shards: 16, learningRate: 1.3e-3, entropy: 0.012 }
evaluation: { against: [threshold:10, advice, champion-1], deals: 1000, every: 85M }
