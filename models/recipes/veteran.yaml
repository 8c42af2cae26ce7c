# The champion's second stage: more strangers at three players, and more rule-bound tables at the larger sizes.
start: runs/recipes/contender
players: [3, 3, 3, 3, 3, 3, 3, 4, 5, 6, 7, 7]
rules: [standard, standard, standard, standard, tactical, short]
steps: 300M
seed: 202
hidden: [128, 128]
shaping: 0.15
league:
  selfPlay: 0.14
  scripted: 0.22
  snapshots: 0.04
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
    - { agent: runs/recipes/scorer, weight: 0.03 }
    - { agent: runs/recipes/spoiler, weight: 0.04 }
    - { agent: runs/recipes/contender, weight: 0.04 }
    - { agent: threshold:0, weight: 0.2, players: [4, 5, 6, 7] }
    - { agent: threshold:5, weight: 0.14, players: [4, 5, 6, 7] }
    - { agent: threshold:10, weight: 0.06, players: [4, 5, 6, 7] }
ppo:
  games: 2048
  shards: 2
  learningRate: 1.4e-3
  finalLearningRate: 2e-4
  entropy: 0.05
  finalEntropy: 0.02
evaluation: { against: [threshold:10, runs/recipes/purist-2], deals: 1000, every: 20M }
