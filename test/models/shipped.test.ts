import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadAgent, loadPolicyAgent } from '../../agents/external/load.js';
import { decide } from '../../env/agent.js';
import { Game } from '../../env/game.js';
import { Random } from '../../env/random.js';
import { packageFile } from '../../io/package-files.js';
import { modelFolder, openModel } from '../../models/files/load.js';
import { LEVELS } from '../../models/sources.js';
import { initialState } from '../../training/initial-state.js';
import { gatherConfig, settingsOfModel } from '../../training/settings.js';

describe('the shipped models', () => {
  it.each(LEVELS)('%s came from its recipe, and plays every table', async (level) => {
    const model = await openModel(modelFolder(level));
    const [recipe, teacher] =
      level === 'champion' ? [level] : ['level', `models/recipes/teachers/${level}.mjs`];
    expect(settingsOfModel(model)).toEqual(
      await gatherConfig({ config: packageFile('models', 'recipes', `${recipe}.yaml`) }, { teacher }),
    );
    expect(model.metadata).toMatchObject({ players: [3, 4, 5, 6, 7], houseRules: true, winShares: true });
  });

  it.each([
    ['easy', 'derived', [48, 32]],
    ['medium', 'habits', [64, 64]],
    ['hard', 'habits', [64, 64]],
    ['champion', 'habits', [128, 128]],
  ])('%s is a start for a stored config that names the shape that it had', async (start, encoder, hidden) => {
    const stored = { ...(await gatherConfig({}, {})), start, encoder, hidden };
    await expect(initialState(await gatherConfig({}, stored))).resolves.toMatchObject({
      steps: 0,
    });
  });

  it.each([
    ['champion-1', '8107a0441cde8b5f'],
    ['champion-2', 'ee4947fef7a24651'],
    ['champion-3', '706223adb0c7b3b6'],
  ])('keep %s as it was', async (name, checksum) => {
    expect((await openModel(modelFolder(name))).metadata.checksum).toContain(checksum);
  });

  it('take at most 10 MB together', () => {
    const files = LEVELS.flatMap((level) =>
      readdirSync(modelFolder(level)).map((file) => join(modelFolder(level), file)),
    );
    expect(files.reduce((bytes, file) => bytes + statSync(file).size, 0)).toBeLessThan(10e6);
  });
});

describe.each(LEVELS)('%s', (level) => {
  it('takes a card that joins two of its runs, rather than give it to a player with no chips', async () => {
    const agent = await loadAgent(level);
    const position = (card: number) => ({
      card,
      tokens: 1,
      player: 0,
      hands: [[card - 1, card + 1], [4], [3]],
      chips: [16, 0, 16],
    });
    expect([12, 19, 26, 33].map((card) => agent.act(position(card)))).toEqual(Array(4).fill('take'));
  });

  it('leaves a bare high card', async () => {
    const position = { card: 33, tokens: 0, player: 0, hands: [[], [], []], chips: [11, 11, 11] };
    expect((await loadAgent(level)).act(position)).toBe('pass');
  });

  it('does not throw points away on the last card of a lost game', async () => {
    const { policy } = await loadPolicyAgent(level);
    const random = new Random(1);
    const thrown = Array.from({ length: 200 }, (_, seed) => {
      const game = Game.deal({ players: 3 + (seed % 5), seed });
      let isCostly = false;
      for (; !game.over; game.move(decide(policy, game.table, random)))
        isCostly = !game.table.forced && game.table.price() >= 10;
      return isCostly && game.table.winShare(game.player) === 0;
    });
    expect(thrown.filter(Boolean).length).toBeLessThanOrEqual(2);
  });

  it('plays house rules, and warns far from those of its training', async () => {
    const agent = await loadPolicyAgent(level);
    const warningsUnder = (rules: object) => agent.decide(Game.deal({ rules, seed: 1 }).position()).warnings;
    expect(warningsUnder({ chips: 12, removed: 8 })).toBeUndefined();
    expect(warningsUnder({ excluded: [13] })).toEqual([expect.stringContaining('other decks')]);
    expect(warningsUnder({ chips: 40 })).toEqual([expect.stringContaining('7 to 15 chips, not 40')]);
  });
});
