# The champion's first stage.
players: [3, 3, 3, 3, 3, 3, 4, 4, 5, 6, 7]
rules: [standard, standard, standard, standard, tactical, short]
steps: 150M
seed: 201
hidden: [128, 128]
shaping: 0.4
league:
  selfPlay: 0.3
  scripted: 0.25
  snapshots: 0.08
  members:
    - { agent: runs/recipes/purist-1, weight: 0.12 }
    - { agent: runs/recipes/purist-2, weight: 0.12 }
    - { agent: runs/recipes/hunter, weight: 0.07 }
    - { agent: runs/recipes/rounder, weight: 0.06 }
ppo:
  shards: 2
  learningRate: 2e-3
  finalLearningRate: 2e-4
  entropy: 0.08
  finalEntropy: 0.025
evaluation: { against: [threshold:10, runs/recipes/purist-1], deals: 500, every: 10M }
