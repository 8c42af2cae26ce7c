# What whole-game returns, the league and the inputs are each worth:
#   nothanks sweep examples/ablation.yaml
variants:
  default: {}
  no league:
    preset: self-play
  short returns:
    ppo: { games: 1024, horizon: 32, lambda: 0.9 }
  snapshots:
    league: { snapshots: 0.15 }
  no habit inputs:
    encoder: derived
  # This encoder has no habit inputs either, so compare it with the variant above.
  no derived inputs:
    encoder: planes
seeds: [1, 2, 3]
evaluation:
  against: ['threshold:0', 'threshold:5', 'threshold:10', advice, champion-1]
  deals: 2000
