# What the league, the habit inputs and the derived inputs are each worth:
#   nothanks sweep examples/ablation.yaml
variants:
  default: {}
  no league:
    league: { selfPlay: 1, scripted: 0, snapshots: 0 }
  no habit inputs:
    encoder: derived
  # This encoder has no habit inputs either, so compare it with the variant above.
  no derived inputs:
    encoder: planes
seeds: [1, 2, 3]
evaluation:
  against: ['threshold:0', 'threshold:5', 'threshold:10', advice, champion-1]
  deals: 2000
