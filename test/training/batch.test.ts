import { describe, expect, it } from 'vitest';
import { Random } from '../../env/random.js';
import { resolveConfig } from '../../training/config.js';
import { initialState } from '../../training/initial-state.js';
import { responseTo } from '../../training/league/response.js';
import { batchAdvice, batchedFor } from '../../training/ppo/batch.js';
import { presetSettings } from '../../training/presets.js';

describe("a response's batch", () => {
  it.each([
    ['30M', { games: 512, minibatches: 4 }, { games: 512, minibatches: 4 }],
    ['400M', { games: 512, minibatches: 4 }, { games: 4096, minibatches: 32 }],
    ['10B', { games: 512, minibatches: 4 }, { games: 8192, minibatches: 32 }],
    ['20M', { games: 8192, minibatches: 32 }, { games: 512, minibatches: 4 }],
    ['2k', { games: 32, minibatches: 2 }, { games: 32, minibatches: 2 }],
  ])("for %s steps, where the learner's is %o, is %o", async (responseSteps, ppo, expected) => {
    const league = { rounds: 1, responses: 1, responseSteps };
    const learner = await initialState(resolveConfig({ steps: 1e12, hidden: [4], league, ppo }));
    expect(responseTo(learner).config.ppo).toMatchObject(expected);
  });

  it('is a valid one, whatever the settings', () => {
    const random = new Random(1);
    for (let trial = 0; trial < 500; trial++) {
      const [shards, minibatches] = [1 + random.below(256), 1 + random.below(40)];
      const horizon = minibatches * (1 + random.below(25));
      const games = shards * (1 + random.below(16));
      const { ppo } = resolveConfig({ ppo: { games, shards, horizon, minibatches } });
      expect(() => resolveConfig({ ppo: batchedFor(10 ** random.between(0, 12), ppo) })).not.toThrow();
    }
  });
});

describe('a long run on a GPU', () => {
  const adviceOn = (settings: object) => batchAdvice(resolveConfig({ backend: 'webgpu', ...settings }));

  it('is told what to set if its batch is small', () => {
    expect(adviceOn({ steps: '300M' })).toMatch(/^256 games .* set ppo.games to 4096 [^\n]*$/);
  });

  it.each([
    ['is short', {}],
    ['is on CPUs', { steps: '300M', backend: 'wasm' }],
    ['is the preset strong', presetSettings('strong')],
    ['is a response, whose batch is not a setting', { steps: '100M', ppo: { games: 1024 } }],
  ])('is told nothing if it %s', (_, settings) => {
    expect(adviceOn(settings)).toBeUndefined();
  });
});
