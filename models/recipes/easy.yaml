# A beginner: it minds only its own score, and has met only simple bots, most of which snap up a gift.
# The low lambda makes it sure of small gains, so that it picks gifts up.
players: [3, 3, 3, 4, 5, 6, 7]
rules: [standard, standard, tactical, short]
seed: 301
encoder: derived
steps: 24M
hidden: [48, 32]
reward: score
league:
  {
    selfPlay: 0,
    scripted: 0,
    snapshots: 0,
    mixed: 1,
    members:
      [
        { agent: 'threshold:-6', weight: 0.03 },
        threshold:1,
        threshold:4,
        threshold:8,
        { agent: advice, weight: 0.05 },
      ],
  }
ppo: { games: 512, shards: 1, learningRate: 3e-3, lambda: 0.3, entropy: 0.25, finalEntropy: 0.05 }
