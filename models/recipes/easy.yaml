# A beginner: it minds only its own score, and has met only the simplest bots.
# The low lambda makes it sure of small gains, so that it picks up gifts.
players: [3, 3, 3, 4, 5, 6, 7]
rules: [standard, standard, tactical, short]
steps: 30M
seed: 301
encoder: derived
hidden: [32, 32]
reward: score
league: { selfPlay: 0, scripted: 0, snapshots: 0, mixed: 1, members: [threshold:0, threshold:3, threshold:6] }
ppo: { games: 256, shards: 1, lambda: 0.1, entropy: 0.2, finalEntropy: 0.03 }
