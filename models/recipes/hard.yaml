# A strong player: a short default run, at every table.
players: [3, 3, 3, 4, 5, 6, 7]
rules: [standard, standard, tactical, short]
steps: 7M
seed: 303
