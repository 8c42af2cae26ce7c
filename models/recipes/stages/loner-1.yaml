# A sparring partner that has only ever played itself, and so has conventions of its own.
preset: self-play
steps: 10M
seed: 403
evaluation: { against: [] }
