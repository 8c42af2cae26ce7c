import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadPolicyAgent } from '../../../agents/external/load.js';
import { Game } from '../../../env/game.js';
import { Random } from '../../../env/random.js';
import { openModel } from '../../../models/files/load.js';
import { readCheckpoint, writeCheckpoint } from '../../../training/run/checkpoint.js';
import { train } from '../../../training/train.js';
import { runCli, scratch } from '../../cli.js';
import { checksumIn, learningOf, stopAfter, tiny } from '../../training/tiny.js';

function moduleOf(source: string) {
  const file = join(scratch(), 'part.mjs');
  writeFileSync(file, source);
  return file;
}

/** How often a model's move is the one that `expected` gives, along games of coin tosses. */
async function agreement(folder: string, expected: (table: Game['table']) => boolean) {
  const { policy } = await loadPolicyAgent(folder);
  const random = new Random(1);
  const matches = [];
  for (let seed = 0; seed < 20; seed++) {
    for (const game = Game.deal({ seed }); !game.over; game.move(game.table.forced || random.chance(0.2))) {
      if (!game.table.forced)
        matches.push(policy.takeChance(game.table, random) > 0.5 === expected(game.table));
    }
  }
  return matches.filter(Boolean).length / matches.length;
}

const SHORT = { players: 3, rules: 'standard', steps: 100_000, evaluation: { against: [] } } as const;

describe("a run with the user's parts", () => {
  it('learns a reward that is paid at every step', async () => {
    // It pays for each take but the last, so the best policy always takes.
    const reward = moduleOf(`export default ({ seat, position: { history, tokens }, terminated }) =>
      +(!terminated && tokens === 0 && history.at(-1).player === seat);`);
    const { folder } = await tiny({ ...SHORT, steps: 20_000, reward });
    expect(await agreement(folder, () => true)).toBeGreaterThan(0.9);
  });

  it.each([{}, { league: { rounds: 1, responses: 0.2, responseSteps: 2000 } }])(
    'learns the same from a reward of any scale, with %j',
    async (settings) => {
      // Powers of two, which change no rounding.
      const checksums = [];
      for (const scale of [2 ** -20, 2 ** 20]) {
        const reward = moduleOf(`export default ({ scoreChange }) => ${scale} * scoreChange;`);
        checksums.push(await checksumIn((await tiny({ ...settings, steps: 6000, reward })).folder));
      }
      expect(checksums[0]).toBe(checksums[1]);
    },
  );

  it('goes on with an unscaled reward if its checkpoint is from before rewards were scaled', async () => {
    const reward = moduleOf('export default ({ terminated }) => 100 * terminated;');
    const { folder } = await tiny({ reward, steps: 2000, signal: AbortSignal.abort() });
    const { state, logs } = await readCheckpoint(folder);
    await writeCheckpoint(folder, { state: { ...state, returnSizes: undefined }, logs });
    await train({ resume: folder, workers: 1 });
    expect(learningOf(folder).at(-1).valueLoss).toBeGreaterThan(100);
    expect(learningOf((await tiny({ reward, steps: 2000 })).folder).at(-1).valueLoss).toBeLessThan(2);
  });

  it('learns to move as its teacher does', async () => {
    const { folder } = await tiny({ ...SHORT, teacher: 'threshold:15' });
    expect(await agreement(folder, (table) => table.price() <= 15)).toBeGreaterThan(0.95);
  });

  it('resumes an encoder, a reward and a teacher to the same bits, in a new process with two workers', async () => {
    const parts = {
      encoder: moduleOf(
        `export default { name: 'odd', base: 'derived', features: { odd: [0, 1] }, encode: ({ card }) => [card % 2] };`,
      ),
      reward: moduleOf(`export default ({ scoreChange }) => scoreChange / 64;`),
      teacher: 'mcts:2',
      distillation: 0.5,
      steps: 5000,
    };
    const { folder } = await tiny({ ...parts, ...stopAfter(2) });
    expect(await runCli(['train', '--resume', folder, '--workers', '2'])).toMatchObject({ code: 0 });
    expect(await checksumIn(folder)).toBe(await checksumIn((await tiny(parts)).folder));
  });

  it('takes an encoder from the command line, to train and to fine-tune', async () => {
    const config = moduleOf('{ steps: 100, ppo: { games: 8, horizon: 16 }, evaluation: { against: [] } }');
    const encoder = moduleOf(
      `export default { name: 'card', features: { card: [0, 2] }, encode: ({ card }) => [card / 32] };`,
    );
    const [first, second] = [scratch(), scratch()];
    for (const flags of [
      ['--out', first],
      ['--out', second, '--start', first],
    ])
      expect(await runCli(['train', '--config', config, '--encoder', encoder, ...flags])).toMatchObject({
        code: 0,
      });
    const { userDefinedMetadata } = JSON.parse(readFileSync(join(second, 'model.json'), 'utf8'));
    expect(userDefinedMetadata).toMatchObject({ encoder: { name: 'card' }, config: { encoder } });
  });

  it("makes a model that ignores the others' chips when they were hidden in training", async () => {
    const answers = async (hiddenChips: boolean) => {
      const agent = await loadPolicyAgent((await tiny({ steps: 1000, hiddenChips })).folder);
      const position = { card: 26, tokens: 3, player: 0, hands: [[22], [17], []] };
      return [
        [10, 12, 8],
        [10, 19, 1],
      ].map((chips) => agent.decide({ ...position, chips }).probabilities.take);
    };
    expect(new Set(await answers(true)).size).toBe(1);
    expect(new Set(await answers(false)).size).toBe(2);
  });

  it('starts, when it hides the chips from a model, as that model plays without them', async () => {
    const { folder } = await train({
      start: 'champion',
      hiddenChips: true,
      workers: 1,
      out: scratch(),
      signal: AbortSignal.abort(),
    });
    const [tuned, champion] = await Promise.all([loadPolicyAgent(folder), loadPolicyAgent('champion')]);
    const position = { card: 26, tokens: 6, player: 0, hands: [[22], [17], []] };
    const expected = champion.decide({ ...position, chips: [10, null, null] }).probabilities;
    expect(tuned.decide({ ...position, chips: [10, 16, 1] }).probabilities).toEqual(expected);
    expect(champion.decide({ ...position, chips: [10, 16, 1] }).probabilities).not.toEqual(expected);
  });

  it('takes its shape from the model that it starts from', async () => {
    const start = (await tiny({ steps: 1000, encoder: 'combined' })).folder;
    const { config, folder } = await train({
      start,
      workers: 1,
      out: scratch(),
      signal: AbortSignal.abort(),
    });
    expect(config).toMatchObject({ encoder: 'combined', hidden: [16, 12] });
    expect((await openModel(folder)).weights).toEqual((await openModel(start)).weights);
  });

  it.each([
    ['none.mjs', 'cannot load the reward none.mjs: there is no such file'],
    [moduleOf('export default 3'), 'its default export is 3, expected a function'],
    [moduleOf('export default () => NaN'), 'the reward function returned NaN'],
    ['wins', 'expected "win", "margin", "score" or a .js file'],
  ])('names a bad reward (%#)', async (reward, message) => {
    await expect(tiny({ reward })).rejects.toThrow(message);
  });
});
