// Whatever a reader is given, it answers with a value or an `InputError`. One that hangs meets the test's time limit.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Unpackr } from 'msgpackr';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { buildAgent } from '../agents/spec.js';
import { readRecords } from '../arena/records/reader.js';
import { Game } from '../env/game.js';
import { readPosition } from '../env/read-position.js';
import { loadRules } from '../env/rules-file.js';
import { resolveRules } from '../env/rules.js';
import { isInputError } from '../input/errors.js';
import { readDocument } from '../io/documents.js';
import { pack, STANDARD_MSGPACK, unpack } from '../io/msgpack.js';
import { packageFile } from '../io/package-files.js';
import { modelFolder, openModel } from '../models/files/load.js';
import { checksumOf } from '../models/model.js';
import { readManifest } from '../experiments/folder.js';
import { planRuns } from '../experiments/plan.js';
import { readCheckpoint } from '../training/run/checkpoint.js';
import { readMetrics } from '../training/run/metrics.js';
import { gatherConfig } from '../training/settings.js';
import { scratch } from './cli.js';

const SEEDED = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 60) };
const fixture = (...path: string[]) => readFileSync(packageFile('test', 'fixtures', ...path));

const SYNTAX = [
  ...'[]{}:,"\'#&*!|>-?%\n\t\0 '.split(''),
  '<<: ',
  '---\n',
  '&a ',
  '*a',
  '1e999',
  '.000',
  ',000',
  '\u001b',
];

/** `sample` with a few stretches overwritten, inserted or removed, or cut short; or any bytes at all. */
function damaged(sample: Buffer) {
  const filler = fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.constantFrom(...SYNTAX).map((text) => Buffer.from(text)),
  );
  const edit = fc.tuple(fc.noBias(fc.nat(sample.length)), fc.constantFrom(0, 1, 1, 4, 40, Infinity), filler);
  const edited = fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce<Uint8Array>(
        (bytes, [at, length, filling]) =>
          Buffer.concat([bytes.subarray(0, at), filling, bytes.subarray(at + length)]),
        sample,
      ),
    );
  return fc.oneof({ arbitrary: edited, weight: 5 }, { arbitrary: fc.uint8Array(), weight: 1 });
}

const ODD_VALUES = [
  null,
  undefined,
  [],
  {},
  '',
  0,
  -1,
  0.5,
  1,
  7,
  61,
  2 ** 31,
  2 ** 53,
  1e300,
  '1k',
  '__proto__',
  'a\0b',
];

function pathsIn(value: unknown, path: string[] = []): string[][] {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return [path];
  const entries = Object.entries(value).slice(0, Array.isArray(value) ? 2 : undefined);
  return [path, ...entries.flatMap(([key, item]) => pathsIn(item, [...path, key]))];
}

function replaced(value: unknown, [key, ...rest]: string[], item: unknown): unknown {
  if (key === undefined) return item;
  const copy = Array.isArray(value) ? [...value] : { ...(value as object) };
  return Object.assign(copy, { [key]: replaced(Object(value)[key], rest, item) });
}

/** `sample` with one value anywhere in it replaced, which gets past the parser to the checks behind it. */
function altered(sample: unknown, write: (value: unknown) => string | Uint8Array) {
  const item = fc.oneof(fc.constantFrom<unknown>(...ODD_VALUES), fc.jsonValue({ maxDepth: 2 }));
  return fc
    .tuple(fc.noBias(fc.constantFrom(...pathsIn(sample))), item)
    .map(([path, value]) => Buffer.from(write(replaced(sample, path, value) ?? null)));
}

/** A checkpoint whose checksum is right, whatever it holds. */
function sealed(value: unknown) {
  const { checksum: _, ...fields } = Object(value);
  const body = pack({ ...fields, checksum: checksumOf(new Uint8Array()) }).subarray(0, -71);
  return Buffer.concat([body, Buffer.from(checksumOf(body))]);
}

async function readAllRecords(path: string) {
  for await (const _ of readRecords(path));
}

const game = Game.deal({ seed: 1, rules: 'tactical' });
for (const move of ['pass', 'take', 'pass', 'pass', 'take', 'pass'] as const) game.play(move);

const settings = {
  preset: 'quick',
  players: [3, 4],
  rules: ['short', { chips: 5, excluded: [9] }],
  steps: '1k',
  hidden: [4],
  league: {
    selfPlay: 1,
    members: ['advice', { agent: 'threshold:5', weight: 1, players: 3, rules: 'short' }],
  },
  ppo: { games: 8, learningRate: 0.1 },
};
const sweep = {
  settings: { hidden: [2] },
  variants: { a: { 'ppo.clip': 0.1 }, b: null },
  grid: { shaping: [0] },
  seeds: [1],
  evaluation: { against: ['random'], deals: 2, players: 3, rules: 'standard' },
};
const jsonOf = (...path: string[]) => JSON.parse(fixture(...path).toString());
const metrics = JSON.parse(fixture('run-v1', 'metrics.jsonl').toString().split('\n')[0]);
const records: unknown[] = new Unpackr(STANDARD_MSGPACK).unpackMultiple(fixture('records-v1.msgpack'));

type Reader = [
  file: string,
  sample: unknown,
  write: (value: unknown) => string | Uint8Array,
  read: (path: string, folder: string) => Promise<unknown>,
];

const READERS: Reader[] = [
  ['config.yaml', settings, stringify, (config) => gatherConfig({ config }, {})],
  ['sweep.yaml', sweep, stringify, async (path) => planRuns(await readDocument(path), 'sweep')],
  ['rules.yaml', game.position().rules, stringify, async (path) => resolveRules(3, await loadRules(path))],
  ['position.json', game.position(), JSON.stringify, async (path) => readPosition(await readDocument(path))],
  [
    'model.json',
    jsonOf('past-v1', 'model.json'),
    JSON.stringify,
    async (_, folder) => buildAgent({ kind: 'model', name: 'model', model: await openModel(folder) }),
  ],
  [
    'past/index.json',
    jsonOf('past-v1', 'past', 'index.json'),
    JSON.stringify,
    async (_, folder) => openModel(modelFolder(`${folder}@best`)),
  ],
  [
    'checkpoint.msgpack',
    unpack(fixture('run-v1', 'checkpoint.msgpack')),
    sealed,
    (_, folder) => readCheckpoint(folder),
  ],
  [
    'metrics.jsonl',
    metrics,
    (line) => `${JSON.stringify(line)}\n`.repeat(2),
    (_, folder) => readMetrics(folder),
  ],
  ['sweep.json', jsonOf('sweep-v1', 'sweep.json'), JSON.stringify, (_, folder) => readManifest(folder)],
  ['games.msgpack', records, (values) => Buffer.concat([values].flat().map(pack)), readAllRecords],
];

describe.each(READERS)('the reader of %s', (file, sample, write, read) => {
  const folder = scratch();
  cpSync(packageFile('test', 'fixtures', 'past-v1'), folder, { recursive: true });
  const readBytes = (bytes: string | Uint8Array) => {
    writeFileSync(join(folder, file), bytes);
    return read(join(folder, file), folder);
  };

  it.each([
    ['damaged bytes', damaged(Buffer.from(write(sample)))],
    ['odd values', altered(sample, write)],
  ])('gives a value or an InputError for %s', async (_, files) => {
    await readBytes(write(sample));
    let refused = 0;
    const property = fc.asyncProperty(files, (bytes) =>
      readBytes(bytes).then(
        () => undefined,
        (error) => {
          if (!isInputError(error)) throw error;
          // A fault of the reader's own that was caught on its way, or a library's words.
          expect(error.message).not.toMatch(
            /Cannot read prop|is not (a function|iterable)|Invalid input|YAML\.|Do not know how/,
          );
          refused++;
        },
      ),
    );
    await fc.assert(property, SEEDED);
    expect(refused).toBeGreaterThan(0);
  });
});
