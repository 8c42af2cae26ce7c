# The champion's teacher for four to seven players. It plays only to win.
start: runs/recipes/contender
players: [4, 5, 5, 5, 6, 7, 7, 7]
# prettier-ignore
rules: [standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, tactical, short, { chips: 7, removed: 12 }, { chips: 15, removed: 5 }]
houseRules: true
steps: 500M
seed: 411
league:
  selfPlay: 0.45
  scripted: 0.1
  evolved: 0.1
  snapshots: 0.04
  members:
    - { agent: champion-1, weight: 0.04 }
    - { agent: runs/recipes/generalist, weight: 0.06 }
    - { agent: runs/recipes/careless, weight: 0.08, rules: standard }
    - { agent: threshold:0, weight: 0.08 }
    - { agent: threshold:5, weight: 0.05 }
    - { agent: threshold:10, weight: 0.02 }
  mixed: 0.12
  outnumber: 0.03
  noHistory: 0.08
ppo: { games: 2048, horizon: 64, minibatches: 8, shards: 16, learningRate: 6e-3, entropy: 0.035 }
evaluation: { against: [threshold:10, advice], deals: 200, every: 100M }
