import { cpSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { loadPolicyAgent } from '../agents/external/load.js';
import { Random } from '../env/random.js';
import { readPosition } from '../env/read-position.js';
import { packageFile } from '../io/package-files.js';
import { loadModel } from '../models/files/load.js';
import { readCheckpoint } from '../training/run/checkpoint.js';
import { gatherConfig } from '../training/settings.js';
import { train } from '../training/train.js';
import { scratch } from './cli.js';
import { learningOf } from './training/tiny.js';

// Files that a release wrote. They must open in every later one, so never write them again.
// The game record's fixture is opened in test/arena/.
describe('a run of format version 1', () => {
  const run = packageFile('test', 'fixtures', 'run-v1');

  const RESUMED = 'sha256:9c2f9c88dca12978b2fd292c351e629eac38b7cbc45cfc1c4657e6a08cd40b8d';

  it('has a model that answers as it always did', async () => {
    const { policy } = await loadPolicyAgent(run);
    const { table } = readPosition({
      card: 26,
      tokens: 3,
      player: 0,
      hands: [[22], [17], []],
      chips: [10, 12, 8],
    });
    const answer = [policy.takeChance(table, new Random(0)), ...policy.winShares!(table)];
    expect(answer.map((value) => value.toFixed(5)).join(' ')).toMatchInlineSnapshot(
      `"0.22864 0.32967 0.33325 0.33707"`,
    );
  });

  it('has a checkpoint and a config that open whole', async () => {
    const { state } = await readCheckpoint(run);
    expect(state.weights).toEqual((await loadModel(run)).weights);
    expect(state.rollouts.flatMap(({ episodes }) => episodes)).toHaveLength(8);
    expect(state.snapshots).toHaveLength(2);
    expect(state.members).toEqual([{ kind: 'bot', name: 'advice', bot: 'advice' }]);
    expect(await gatherConfig({ config: `${run}/config.json` }, {})).toEqual(state.config);
  });

  it('resumes to the weights that its release gives, and keeps its metrics', async () => {
    const resume = scratch();
    cpSync(run, resume, { recursive: true });
    expect(await train({ resume, workers: 1 })).toMatchObject({ finished: true, config: { steps: 4000 } });
    expect((await loadModel(resume)).metadata.checksum).toBe(RESUMED);
    expect(learningOf(resume).slice(0, learningOf(run).length)).toEqual(learningOf(run));
  });
});

describe('a config of format version 1', () => {
  // It starts from the champion of its day, and one of its members can end a game before the learner moves.
  it('trains the weights that its release gives', async () => {
    const config = packageFile('test', 'fixtures', 'config-v1.json');
    const { folder } = await train({ config, workers: 1, out: scratch() });
    expect((await loadModel(folder)).metadata.checksum).toBe(
      'sha256:a0644e46a344b009c4702096278daf8651a0fcb89d974f3c37d615fb8b993637',
    );
  });
});

describe('a config of format version 2', () => {
  // It starts from a model that is sure of most moves, so that thinning has a part in the result.
  it('trains the weights that its release gives', async () => {
    const settings = {
      formatVersion: 2,
      start: 'champion-1',
      steps: 8000,
      ppo: { games: 64 },
      evaluation: { against: [] },
    } as const;
    const { folder } = await train({ ...settings, workers: 1, out: scratch() });
    expect((await loadModel(folder)).metadata.checksum).toMatchInlineSnapshot(
      `"sha256:756f8be0052ecd00b8932362e38698086aaa94337f23bbe8b58ee2b3826b78f4"`,
    );
  });
});

describe('a run of format version 2', () => {
  const run = packageFile('test', 'fixtures', 'run-v2');

  it('opens whole, in the middle of its second best response', async () => {
    const { state } = await readCheckpoint(run);
    expect(state).toMatchObject({ teacher: { name: 'threshold:5' }, response: { iteration: 2 } });
    expect([state.responses.length, state.population.length]).toEqual([1, 32]);
    expect(await gatherConfig({ config: `${run}/config.json` }, {})).toEqual(state.config);
  });

  it('resumes to the weights that its release gives', async () => {
    const resume = scratch();
    cpSync(run, resume, { recursive: true });
    await train({ resume, workers: 1 });
    expect((await loadModel(resume)).metadata.checksum).toBe(
      'sha256:d9598c6772b4cfbfdcc2187c78df1daf261c705c8bd1b73771c22b23674f3a68',
    );
  });
});
