import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { playDeals } from '../../arena/deal-range.js';
import { Entrants } from '../../arena/entrants.js';
import { evaluate } from '../../arena/evaluate.js';
import { Threads } from '../../arena/threads.js';
import { createEncoder, encoderSpecFor } from '../../env/encoders/index.js';
import { Random } from '../../env/random.js';
import { resolveRules } from '../../env/rules.js';
import { modelFolder } from '../../models/files/load.js';
import { writeModel } from '../../models/files/save.js';
import { outputCount } from '../../models/heads.js';
import { bytesOf, checksumOf } from '../../models/model.js';
import { weightCount } from '../../models/network.js';
import { scratch } from '../cli.js';

const rules = resolveRules(3);
const match = { rules, seed: 1, agent: 0, opponents: [1], hiddenChips: false, temperature: 0 };
const range = { match, firstDeal: 5, deals: 30 };

afterEach(() => void vi.restoreAllMocks());

async function saveRandomModel(folder: string, seed: number) {
  const encoder = encoderSpecFor('planes', [rules]);
  const sizes = [createEncoder(encoder).features.length, 8, outputCount(3)];
  const random = new Random(seed);
  const weights = Float32Array.from({ length: weightCount(sizes) }, () => random.between(-1, 1));
  const checksum = checksumOf(bytesOf(weights));
  const made = { reward: 'win', winShares: true, config: {}, seed, steps: 0, checksum };
  await writeModel(folder, {
    sizes,
    weights,
    metadata: { formatVersion: 1, encoder, players: [3], rules: ['standard'], ...made },
  });
}

async function enter(...names: string[]) {
  const entrants = new Entrants(rules, { timeout: 10, seed: 1 });
  await entrants.enter(names);
  return entrants;
}

async function playOnThread(entrants: Entrants) {
  const threads = await Threads.start(1, entrants.specs);
  await threads.started;
  return threads.play(range).finally(() => threads.close());
}

test('a thread plays the weights that the caller loaded, even if the folder has been replaced since', async () => {
  const folder = scratch();
  await saveRandomModel(folder, 1);
  const before = await enter(folder, 'random');
  await saveRandomModel(folder, 2);
  const after = await enter(folder, 'random');
  expect(playDeals(range, after.agents)).not.toEqual(playDeals(range, before.agents));
  expect(await playOnThread(before)).toEqual(playDeals(range, before.agents));
  await expect(evaluate({ agent: folder, players: 4 })).rejects.toThrow('plays with 3 players, not 4');
});

test('a thread searches with the weights that the caller loaded, even if the folder has gone', async () => {
  const folder = scratch();
  cpSync(modelFolder('champion'), folder, { recursive: true });
  const entrants = await enter(`${folder}+search:20`, 'random');
  rmSync(folder, { recursive: true });
  expect(await playOnThread(entrants)).toEqual(playDeals(range, entrants.agents));
});

test('results and records are the same for any number of workers', async () => {
  const folder = scratch();
  const run = async (workers: number) => {
    const record = join(folder, `${workers}.msgpack`);
    const { results } = await evaluate({
      agent: 'advice',
      against: ['random', 'threshold:5'],
      deals: 150,
      workers,
      record,
    });
    return { results, bytes: readFileSync(record, 'hex') };
  };
  // A clock that leaps makes a small job look long, and the threads are awaited so that they get their part.
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => (now += 100));
  const start = Threads.start.bind(Threads);
  const starts = vi.spyOn(Threads, 'start').mockImplementation(async (...args) => {
    const threads = await start(...args);
    await threads.started;
    return threads;
  });
  const plays = vi.spyOn(Threads.prototype, 'play');
  const alone = await run(1);
  expect(starts).not.toHaveBeenCalled();
  expect(await run(3)).toEqual(alone);
  expect(plays).toHaveBeenCalled();
});

test('a job that goes quickly starts no thread', async () => {
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now++);
  const starts = vi.spyOn(Threads, 'start');
  await evaluate({ agent: 'advice', deals: 50, workers: 8 });
  expect(starts).not.toHaveBeenCalled();
});
