# One of the champion's two teachers for three players. It minds its score, among partners of many conventions.
start: runs/recipes/veteran-1
# prettier-ignore
rules: [standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, tactical, short, { chips: 7, removed: 12 }, { chips: 15, removed: 5 }]
houseRules: true
steps: 1600M
seed: 412
shaping: 0.15
finalShaping: 0.06
league:
  selfPlay: 0.28
  scripted: 0.11
  evolved: 0.1
  snapshots: 0.04
  responses: 0.06
  rounds: 3
  responseSteps: 20M
  members:
    - { agent: champion-1, weight: 0.06 }
    - { agent: runs/recipes/contender, weight: 0.05 }
    - { agent: runs/recipes/veteran-2, weight: 0.06, rules: standard }
    - { agent: runs/recipes/loner-1, weight: 0.02, rules: standard }
    - { agent: runs/recipes/loner-2, weight: 0.02, rules: standard }
    - { agent: runs/recipes/loner-3, weight: 0.03, rules: standard }
    - { agent: runs/recipes/cliques/adam-seed-1, weight: 0.035, rules: standard }
    - { agent: runs/recipes/cliques/adam-seed-2, weight: 0.035, rules: standard }
    - { agent: runs/recipes/cliques/derived-seed-1, weight: 0.025, rules: standard }
    - { agent: runs/recipes/cliques/derived-seed-2, weight: 0.02, rules: standard }
    - { agent: runs/recipes/cliques/margin-seed-1, weight: 0.035, rules: standard }
    - { agent: runs/recipes/cliques/margin-seed-2, weight: 0.035, rules: standard }
    - { agent: runs/recipes/cliques/planes-seed-1, weight: 0.02, rules: standard }
    - { agent: runs/recipes/cliques/unshaped-seed-1, weight: 0.02, rules: standard }
    - { agent: runs/recipes/cliques/unshaped-seed-2, weight: 0.02, rules: standard }
  mixed: 0.08
  outnumber: 0.05
  noHistory: 0.08
  sampling: 0.35
  bias: 1.5
ppo: { games: 4096, horizon: 32, minibatches: 4, shards: 32, learningRate: 5e-3, entropy: 0.035 }
evaluation: { against: [advice, champion-1], deals: 1000, every: 100M }
