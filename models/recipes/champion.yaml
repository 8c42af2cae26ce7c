# The champion's last stage: the same league, with the second stage and its exploiter added, and a falling rate.
start: runs/recipes/veteran
players: [3, 3, 3, 3, 3, 3, 3, 4, 5, 6, 7, 7]
rules: [standard, standard, standard, standard, tactical, short]
steps: 260M
seed: 204
hidden: [128, 128]
shaping: 0
league:
  selfPlay: 0.15
  scripted: 0.25
  snapshots: 0.02
  mixed: 0.2
  noHistory: 0.12
  members:
    - { agent: runs/recipes/purist-1, weight: 0.08 }
    - { agent: runs/recipes/purist-2, weight: 0.1 }
    - { agent: runs/recipes/purist-3, weight: 0.12, players: 3, rules: standard }
    - { agent: runs/recipes/purist-4, weight: 0.12, players: 3, rules: standard }
    - { agent: runs/recipes/purist-5, weight: 0.06, players: 3, rules: standard }
    - { agent: runs/recipes/hunter, weight: 0.05 }
    - { agent: runs/recipes/rounder, weight: 0.03 }
    - { agent: runs/recipes/scorer, weight: 0.05 }
    - { agent: runs/recipes/spoiler, weight: 0.04 }
    - { agent: runs/recipes/contender, weight: 0.04 }
    - { agent: runs/recipes/veteran, weight: 0.04 }
    - { agent: runs/recipes/exploiter, weight: 0.05, players: 3, rules: standard }
    - { agent: threshold:0, weight: 0.17, players: [4, 5, 6, 7] }
    - { agent: threshold:5, weight: 0.1, players: [4, 5, 6, 7] }
    - { agent: threshold:10, weight: 0.04, players: [4, 5, 6, 7] }
ppo:
  games: 2048
  shards: 2
  learningRate: 8e-4
  finalLearningRate: 1e-5
  entropy: 0.035
  finalEntropy: 0.008
evaluation: { against: [threshold:10, runs/recipes/purist-2], deals: 1000, every: 20M }
