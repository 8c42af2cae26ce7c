# nothanks train --config examples/config.yaml
players: [4, 5]
rules: [standard, tactical]
steps: 20M
hidden: [96, 96]
league:
  members:
    - advice
    - { agent: hard, weight: 0.2 }
ppo:
  learningRate: 6e-3
