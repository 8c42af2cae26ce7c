import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadAgent } from '../../agents/external/load.js';
import { evaluate } from '../../arena/evaluate.js';
import { packageFile } from '../../io/package-files.js';
import { loadModel, modelFolder } from '../../models/files/load.js';
import { LEVELS } from '../../models/shipped.js';
import { resolveConfig } from '../../training/config.js';
import { gatherConfig } from '../../training/settings.js';

describe('the shipped models', () => {
  it.each(LEVELS)('%s came from its recipe, and plays every table', async (level) => {
    const { metadata } = await loadModel(modelFolder(level));
    expect(resolveConfig(metadata.config)).toEqual(
      await gatherConfig({ config: packageFile('models', 'recipes', `${level}.yaml`) }, { formatVersion: 1 }),
    );
    expect(metadata).toMatchObject({ players: [3, 4, 5, 6, 7], rules: ['standard', 'tactical', 'short'] });
  });

  it('take at most 10 MB together', () => {
    const files = LEVELS.flatMap((level) =>
      readdirSync(modelFolder(level)).map((file) => join(modelFolder(level), file)),
    );
    expect(files.reduce((bytes, file) => bytes + statSync(file).size, 0)).toBeLessThan(10e6);
  });

  it.each([1, 2, 3])('level %i clearly beats a pair of the level below', async (level) => {
    const { results } = await evaluate({
      agent: LEVELS[level],
      against: [LEVELS[level - 1]],
      deals: 300,
      workers: 1,
    });
    expect(results[0].interval[0]).toBeGreaterThan(1 / 3);
  });

  it('easy picks up a gift that the next player would take, and leaves a bare high card', async () => {
    const easy = await loadAgent('easy');
    for (let card = 6; card <= 33; card += 3) {
      const gifts = [
        ...[2, 5, 9].map((tokens) => ({ tokens, hands: [[card + 1], [card - 1], []], chips: [8, 8, null] })),
        ...[5, 9].map((tokens) => ({ tokens, hands: [[card + 1], [], []], chips: [11, 0, null] })),
      ];
      for (const gift of gifts)
        expect(easy.act({ card, player: 0, ...gift }), JSON.stringify(gift)).toBe('take');
    }
    expect(easy.act({ card: 33, tokens: 0, player: 0, hands: [[], [], []], chips: [11, 11, 11] })).toBe(
      'pass',
    );
  });
});
