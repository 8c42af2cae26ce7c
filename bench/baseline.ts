// Training beside another built checkout, whose folder is the argument: short default runs, taking turns.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { printTable } from '../cli/print.js';
import { train, type TrainOptions } from '../training/train.js';
import { compact, rates, type Work } from './measure.js';

const [checkout, steps = '3M'] = process.argv.slice(2);
if (!checkout) throw new Error('name the folder of a built checkout to compare with');
const other = (await import(pathToFileURL(resolve(checkout, 'dist', 'index.js')).href)) as {
  train: typeof train;
};

function run(trainer: typeof train, options: TrainOptions): Work {
  return async () => {
    const out = mkdtempSync(join(tmpdir(), 'nothanks-bench-'));
    const result = await trainer({ ...options, steps, out, evaluation: { against: [] } });
    rmSync(out, { recursive: true });
    return result.steps;
  };
}

const rows = [];
for (const workers of [1, 2]) {
  const { theirs, ...ours } = await rates(
    {
      theirs: run(other.train, { workers }),
      version1: run(train, { workers, formatVersion: 1 }),
      current: run(train, { workers }),
    },
    3,
  );
  rows.push([
    workers,
    compact(theirs),
    ...Object.values(ours).map((rate) => `${compact(rate)} (${(rate / theirs).toFixed(2)}×)`),
  ]);
}
printTable(
  ['workers', 'its steps/s', 'here, with the defaults of version 1', 'here, with the defaults'],
  rows,
);
