# A sparring partner that has only ever played itself, and so has conventions of its own.
preset: self-play
steps: 20M
seed: 404
ppo: { minibatches: 16, learningRate: 0.012 }
evaluation: { against: [] }
