# One of the champion's two teachers for three players. It plays only to win, among the strongest partners.
start: runs/recipes/diplomat
# prettier-ignore
rules: [standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, tactical, short, { chips: 7, removed: 12 }, { chips: 15, removed: 5 }]
houseRules: true
steps: 450M
seed: 414
league:
  selfPlay: 0.42
  scripted: 0.06
  evolved: 0.07
  snapshots: 0.04
  members:
    - { agent: champion-1, weight: 0.12 }
    - { agent: runs/recipes/contender, weight: 0.09 }
    - { agent: runs/recipes/veteran-1, weight: 0.06, rules: standard }
    - { agent: runs/recipes/veteran-2, weight: 0.09, rules: standard }
    - { agent: runs/recipes/loner-3, weight: 0.02, rules: standard }
    - { agent: runs/recipes/cliques/adam-seed-1, weight: 0.025, rules: standard }
    - { agent: runs/recipes/cliques/adam-seed-2, weight: 0.025, rules: standard }
    - { agent: runs/recipes/cliques/derived-seed-1, weight: 0.02, rules: standard }
    - { agent: runs/recipes/cliques/margin-seed-1, weight: 0.025, rules: standard }
    - { agent: runs/recipes/cliques/margin-seed-2, weight: 0.025, rules: standard }
  mixed: 0.05
  outnumber: 0.03
  noHistory: 0.07
  sampling: 0.3
  bias: 1
ppo: { games: 4096, horizon: 32, minibatches: 4, shards: 32, learningRate: 2e-3, entropy: 0.015 }
evaluation: { against: [advice, champion-1], deals: 1000, every: 150M }
