# A sparring partner that has only ever played itself, and so has conventions of its own.
preset: self-play
steps: 40M
seed: 405
ppo: { minibatches: 16, learningRate: 0.012 }
evaluation: { against: [] }
