import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it, vi } from 'vitest';
import { loadModelAgent, saveModel } from '../../agents/external/models.js';
import { compare } from '../../arena/compare.js';
import { evaluate } from '../../arena/evaluate.js';
import { tournament } from '../../arena/tournament.js';
import { packageFile } from '../../io/package-files.js';
import { modelFolder, openModel } from '../../models/files/load.js';
import { tf, useBackend } from '../../models/tfjs/backend.js';
import { seededTensorflow } from '../../models/tfjs/seeded.js';
import { sweep } from '../../experiments/sweep.js';
import { train } from '../../training/train.js';
import { scratch } from '../cli.js';
import { residual, stack, twoHeads } from '../models/networks.js';
import { PATIENT, POSITION as position, serve } from '../serve/fixtures.js';
import { checksumIn, stopAfter } from '../training/tiny.js';

beforeAll(() => useBackend('wasm'));

const SMALL = {
  steps: 3000,
  ppo: { games: 32, horizon: 16, minibatches: 2, shards: 2 },
  evaluation: { against: ['threshold:5'], deals: 2 },
};
const small = (options: object) => train({ ...SMALL, workers: 1, out: scratch(), ...options });

function fileOf(network: typeof residual) {
  const file = join(scratch(), 'network.mjs');
  writeFileSync(file, `export default ${network.toString()}`);
  return file;
}

async function saved(network: typeof residual | ReturnType<typeof stack>, folder = scratch()) {
  await saveModel(folder, {
    model: network({ tf: seededTensorflow(1), inputs: 73, outputs: 7 }),
    observation: 'derived',
    winShares: true,
  });
  return folder;
}

it('a seed fixes the weights on any number of workers, resuming needs no module, and no tensor stays', async () => {
  const file = fileOf(residual);
  const league = { snapshots: 0.3 };
  const { numTensors } = tf.memory();
  const whole = await small({ network: residual, league, workers: 2 });
  expect(tf.memory().numTensors).toBe(numTensors);
  const { folder, finished } = await small({ network: file, league, ...stopAfter(2) });
  rmSync(file);
  expect(finished).toBe(false);
  await train({ resume: folder, workers: 1 });
  expect(await checksumIn(folder)).toBe(await checksumIn(whole.folder));
  expect(await checksumIn(folder)).not.toBe(await checksumIn(modelFolder(`${folder}@1`)));
  expect(readFileSync(join(folder, 'model.json'), 'utf8')).toContain('"Add"');
});

it.each([stack('tanh'), twoHeads()])('learns from a teacher: %#', async (network) => {
  const ppo = { games: 64, horizon: 8, minibatches: 4, shards: 1 };
  const { folder } = await small({ network, teacher: 'threshold:5', steps: '80k', ppo });
  const agent = await loadModelAgent(folder);
  const chanceAt = (card: number) =>
    agent.decide({ ...position, history: undefined, card }).probabilities.take;
  // The 21 lowers the mover's score, and the 33 costs 30.
  expect(chanceAt(21)).toBeGreaterThan(0.8);
  expect(chanceAt(33)).toBeLessThan(0.2);
});

it('is a start, a member, a teacher and a judge, through a round of responses and a resume', async () => {
  const [start, other] = [await saved(residual), await saved(stack('tanh'))];
  const { folder } = await small({
    start,
    teacher: other,
    league: { members: [other], rounds: 1, responses: 0.2, responseSteps: 1000 },
    evaluation: { against: [other], deals: 2 },
    ...stopAfter(2),
  });
  rmSync(other, { recursive: true });
  expect((await train({ resume: folder, workers: 1 })).finished).toBe(true);
  expect((await openModel(folder)).topology).toEqual((await openModel(start)).topology);
});

it('is a variant of a sweep, which a second start finds done', async () => {
  const plan = {
    variants: { own: { ...SMALL, network: fileOf(residual) } },
    seeds: [1],
    evaluation: { against: ['random'], deals: 2 },
  };
  const options = { plan, out: scratch(), workers: 1 };
  const first = await sweep(options);
  expect((await openModel(join(options.out, 'own-seed-1'))).topology).toBeDefined();
  expect(await sweep(options)).toEqual(first);
});

it('is rated alike on any number of threads', async () => {
  const match = { agent: await saved(residual), against: ['advice'], deals: 300 };
  expect(await evaluate({ ...match, workers: 2 })).toEqual(await evaluate({ ...match, workers: 1 }));
});

it('plays in a comparison and a tournament as it does in an evaluation', async () => {
  const [mine, other] = [await saved(residual), await saved(stack('tanh'))];
  const match = { deals: 20, workers: 1 };
  const shareOf = async (agent: string, opponent: string) =>
    (await evaluate({ agent, against: [opponent], ...match })).results[0].winShare;
  const expected = [await shareOf(mine, 'random'), await shareOf(other, 'random')];
  const { results } = await compare({ agents: [mine, other], against: ['random'], ...match });
  expect(results[0].winShares).toEqual(expected.map((share) => expect.closeTo(share)));
  const { matrix } = await tournament({ agents: [mine, other, 'random'], ...match });
  expect(matrix.find(({ agent, opponent }) => agent === mine && opponent === 'random')?.winShare).toBe(
    expected[0],
  );
});

it("is saved, rated, loaded and trained beside the caller's own copy of tfjs", () => {
  const script = `import { createRequire } from 'node:module';
    import { evaluate, loadModel, saveModel, train } from 'nothanks-rl';
    const require = createRequire(import.meta.url);
    require('@tensorflow/tfjs-backend-cpu');
    const tf = require('@tensorflow/tfjs-layers/dist/tf-layers.js');
    const model = (${residual.toString()})({ tf, inputs: 143, outputs: 1 });
    await saveModel(process.argv[1], { model });
    await loadModel(process.argv[1]);
    await train({ ...${JSON.stringify(SMALL)}, network: ${residual.toString()}, out: process.argv[1] + '/run' });
    (${residual.toString()})({ tf, inputs: 143, outputs: 1 });
    console.log((await evaluate({ agent: process.argv[1], against: ['random'], deals: 2 })).results[0].games);`;
  const args = ['--input-type=module', '-e', script, scratch()];
  expect(Number(execFileSync(process.execPath, args, { cwd: packageFile(), stdio: 'pipe' }))).toBe(6);
});

it('is served, searched, and reloaded when only its layers change', async () => {
  const folder = await saved(stack('relu'));
  const { post } = await serve({ models: { me: folder } });
  const act = (body: object) => post('/v1/act', { position, agent: 'me', ...body });
  const before = (await act({})).body.probabilities;
  await act({ agent: 'me+search:4' });
  const file = join(folder, 'model.json');
  writeFileSync(file, readFileSync(file, 'utf8').replace('"relu"', '"tanh"'));
  await vi.waitFor(async () => expect((await act({})).body.probabilities).not.toEqual(before), PATIENT);
  expect((await act({ agent: 'me+search:4' })).body.winShares).toEqual((await act({})).body.winShares);
  expect((await post('/v1/analyze', { position, agent: 'me' })).status).toBe(200);
  const four = { card: 26, tokens: 0, player: 0, hands: [[], [], [], []], chips: [11, 11, 11, 11] };
  expect((await act({ position: four })).status).toBe(422);
});

it('the example of imitation learns one player of a file of records', async () => {
  const [record, folder] = [join(scratch(), 'games.msgpack'), scratch()];
  const match = { against: ['threshold:0'], deals: 30, workers: 1 };
  const player = await evaluate({ ...match, agent: 'advice', record });
  execFileSync(process.execPath, [packageFile('examples', 'imitate.mjs'), record, 'advice', folder]);
  const { results } = await evaluate({ ...match, agent: folder });
  expect(Math.abs(results[0].meanScore - player.results[0].meanScore)).toBeLessThan(10);
});

it.each(['ppo', 'dqn'])('the example learner %s trains, saves and rates a model', async (name) => {
  const folder = scratch();
  const output = execFileSync(process.execPath, [packageFile('examples', `${name}.mjs`), folder, '10000']);
  expect(output.toString()).toMatch(/against advice: [\d.]+% of the wins/);
  expect((await openModel(folder)).sizes).toEqual([73, 64, 32, 7]);
});

it('the example network trains on wasm', async () => {
  const [network, config] = ['mjs', 'yaml'].map((type) => packageFile('examples', `network.${type}`));
  expect((await small({ network, config, steps: 500 })).finished).toBe(true);
});
