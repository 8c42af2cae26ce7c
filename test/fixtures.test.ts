import { cpSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { loadPolicyAgent } from '../agents/external/load.js';
import { Random } from '../env/random.js';
import { readPosition } from '../env/read-position.js';
import { packageFile } from '../io/package-files.js';
import { openModel } from '../models/files/load.js';
import { readCheckpoint } from '../training/run/checkpoint.js';
import { gatherConfig } from '../training/settings.js';
import { train } from '../training/train.js';
import { scratch } from './cli.js';
import { learningOf } from './training/tiny.js';
import { winSharesOf } from './agents/policies.js';

const { table } = readPosition({
  card: 26,
  tokens: 3,
  player: 0,
  hands: [[22], [17], []],
  chips: [10, 12, 8],
});

// Files that a release wrote. They must open in every later one, so never write them again.
// The game record's fixture is opened in test/arena/.
describe('a run of format version 1', () => {
  const run = packageFile('test', 'fixtures', 'run-v1');

  it('has a model that answers as it always did', async () => {
    const { policy } = await loadPolicyAgent(run);
    const answer = [policy.takeChance(table, new Random(0)), ...winSharesOf(policy, table)];
    expect(answer.map((value) => value.toFixed(5)).join(' ')).toMatchInlineSnapshot(
      `"0.22864 0.32967 0.33325 0.33707"`,
    );
  });

  it('has a checkpoint and a config that open whole', async () => {
    const { state } = await readCheckpoint(run);
    expect(state.weights).toEqual((await openModel(run)).weights);
    expect(state.snapshots).toHaveLength(2);
    expect(state.members).toEqual([{ kind: 'bot', name: 'advice', bot: 'advice' }]);
    expect(await gatherConfig({ config: `${run}/config.json` }, {})).toEqual(state.config);
  });
});

it.each(['config-v1.json', 'run-v1/config.json', 'run-v2/config.json'])(
  '%s keeps its own settings',
  async (file) => {
    const path = packageFile('test', 'fixtures', file);
    const { formatVersion = 1, ...stored } = JSON.parse(readFileSync(path, 'utf8'));
    const config = await gatherConfig({ config: path }, {});
    // A start decides the encoder, and the champion's has changed.
    expect(config).toMatchObject({ ...stored, ...(stored.start === 'champion' && { encoder: 'profiles' }) });
    expect(config).toMatchObject({
      series: 1,
      league: { tuned: 0, hiddenChips: 0, swaps: 0 },
      ppo: { valueLambda: stored.ppo.lambda },
    });
    if (formatVersion === 1) expect(config.ppo).toMatchObject({ optimizer: 'adam', thinning: 1 });
  },
);

it.each(['run-v1', 'run-v2', 'run-v3', 'run-v4'])(
  '%s goes on from all that it had, and finishes',
  async (name) => {
    const [run, resume] = [packageFile('test', 'fixtures', name), scratch()];
    cpSync(run, resume, { recursive: true });
    await train({ resume, workers: 1, signal: AbortSignal.abort() });
    const { state } = await readCheckpoint(run);
    expect((await readCheckpoint(resume)).state).toEqual(state);
    expect(state.optimizer.firstMoment.some((moment) => moment !== 0)).toBe(true);

    expect(await train({ resume, workers: 1 })).toMatchObject({ finished: true, config: state.config });
    expect(learningOf(resume).at(-1).iteration).toBeGreaterThan(state.iteration);
    if (name !== 'run-v2')
      expect(learningOf(resume).slice(0, learningOf(run).length)).toEqual(learningOf(run));
  },
);

describe('a run of format version 2', () => {
  const run = packageFile('test', 'fixtures', 'run-v2');

  it('opens whole, in the middle of its second best response', async () => {
    const { state } = await readCheckpoint(run);
    expect(state).toMatchObject({ teacher: { name: 'threshold:5' }, response: { iteration: 2 } });
    expect([state.responses.length, state.population.length]).toEqual([1, 32]);
    expect(await gatherConfig({ config: `${run}/config.json` }, {})).toEqual(state.config);
  });
});

describe('a run of format version 3', () => {
  const run = packageFile('test', 'fixtures', 'run-v3');

  it('has a tanh network that answers as it always did', async () => {
    const { policy } = await loadPolicyAgent(run);
    expect(policy.takeChance(table, new Random(0))).toBeCloseTo(0.37765, 5);
  });

  it('keeps its weighted tables and its other settings', async () => {
    const { state } = await readCheckpoint(run);
    const { formatVersion: _, ...stored } = JSON.parse(readFileSync(`${run}/config.json`, 'utf8'));
    expect(state.config).toMatchObject(stored);
    expect(state.config.players).toEqual([{ players: 3, weight: 2 }, 4]);
  });
});

describe('a run of format version 4', () => {
  const run = packageFile('test', 'fixtures', 'run-v4');

  it('opens in the middle of its series, with its settings', async () => {
    const { state } = await readCheckpoint(run);
    expect(state.shards.flatMap(({ env }) => env.episodes).some(({ finished }) => finished)).toBe(true);
    expect(state.config).toMatchObject({ series: 4, encoder: 'profiles', league: { swaps: 0.5 } });
    expect(await gatherConfig({ config: `${run}/config.json` }, {})).toEqual(state.config);
  });
});
