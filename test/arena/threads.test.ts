import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { evaluate } from '../../arena/evaluate.js';
import type { Position } from '../../env/position.js';
import { modelFolder } from '../../models/files/load.js';
import { scratch } from '../cli.js';

function countThreads() {
  const count = { started: 0 };
  const listener = () => count.started++;
  process.on('worker', listener);
  onTestFinished(() => void process.off('worker', listener));
  return count;
}

test('results and records are the same for any number of workers, even if the model has gone since the start', async () => {
  const threads = countThreads();
  const run = async (workers: number) => {
    const [folder, record] = [scratch(), join(scratch(), 'games')];
    cpSync(modelFolder('champion-1'), folder, { recursive: true });
    // Its match is played first, before any thread starts.
    const remover = {
      name: 'remover',
      actBatch: async (all: readonly Position[]) => {
        rmSync(folder, { recursive: true, force: true });
        return all.map(() => 'take' as const);
      },
      close: async () => {},
    };
    const against = [`mine=${folder}+anyrules+search:100`, 'random', remover];
    const rules = { removed: 31, chips: 2 };
    const { results } = await evaluate({ agent: 'random', against, rules, deals: 40, workers, record });
    return { results, bytes: readFileSync(record, 'hex') };
  };
  const alone = await run(1);
  expect(threads.started).toBe(0);
  expect(await run(2)).toEqual(alone);
  expect(threads.started).toBe(2);
});

test('a small job starts no thread', async () => {
  const threads = countThreads();
  await evaluate({ agent: 'champion', deals: 20, workers: 8 });
  expect(threads.started).toBe(0);
});
