# A sweep of sparring partners. Each has only ever played itself, in its own way, and so has conventions of its own.
settings: { preset: self-play, steps: 12M, evaluation: { against: [] } }
variants:
  derived: { encoder: derived }
  planes: { encoder: planes, steps: 20M }
  adam:
    {
      encoder: derived,
      steps: 20M,
      ppo: { optimizer: adam, learningRate: 3e-3, minibatches: 16, entropy: 0.03, finalEntropy: 0.003 },
    }
  margin: { encoder: derived, reward: margin }
  unshaped: { encoder: derived, shaping: 0 }
seeds: [1, 2]
evaluation: { against: champion-1, deals: 200 }
