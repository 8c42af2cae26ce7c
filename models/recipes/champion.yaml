# The champion imitates a specialist for each size of table. Those, and what they came from, are in stages/.
start: runs/recipes/large-tables
teacher: models/recipes/teachers/champion.mjs
players: [3, 3, 3, 3, 3, 3, 3, 3, 3, 4, 5, 5, 5, 6, 7, 7]
# prettier-ignore
rules: [standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, tactical, short, { chips: 7, removed: 12 }, { chips: 15, removed: 5 }]
houseRules: true
steps: 50M
seed: 415
# Stored configs that start from the champion name its encoder and its layers, so those never change.
encoder: habits
hidden: [128, 128]
shaping: 0.08
finalShaping: 0.08
league:
  selfPlay: 0.35
  scripted: 0.2
  evolved: 0.1
  snapshots: 0
  members:
    - { agent: champion-1, weight: 0.15 }
    - { agent: runs/recipes/contender, weight: 0.15 }
    - { agent: runs/recipes/veteran-2, weight: 0.1, players: 3, rules: standard }
    - { agent: runs/recipes/cliques/adam-seed-1, weight: 0.06, players: 3, rules: standard }
    - { agent: runs/recipes/cliques/margin-seed-1, weight: 0.06, players: 3, rules: standard }
    - { agent: threshold:0, weight: 0.04, players: [4, 5, 6, 7] }
    - { agent: threshold:5, weight: 0.04, players: [4, 5, 6, 7] }
  mixed: 0.1
  noHistory: 0.08
ppo:
  games: 2048
  shards: 16
  epochs: 2
  learningRate: 4e-3
  finalLearningRate: 1e-5
  entropy: 0.01
  finalEntropy: 0.005
  lambda: 0.95
  valueWeight: 0.5
evaluation: { against: [] }
