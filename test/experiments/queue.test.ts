import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../input/errors.js';
import { resolveConfig } from '../../training/config.js';
import { parseAddress } from '../../experiments/queue/connection.js';
import { fileBundleSchema } from '../../experiments/queue/file-bundle.js';
import { checkPortable, packJob, readJob, receiveRun, unpackRun } from '../../experiments/queue/job.js';
import { initialState } from '../../training/initial-state.js';
import { train } from '../../training/train.js';
import { scratch } from '../cli.js';
import { SEEDED } from '../env/deals.js';
import { TINY } from './tiny.js';

const EVALUATION = {
  against: ['random'],
  checksums: {},
  players: 3,
  rules: 'standard' as const,
  deals: 2,
  seed: 1,
};

/** The message with which `read` refuses its input, if it does. Any other failure fails the test. */
async function refusalBy(read: () => unknown) {
  try {
    await read();
    return '';
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return (error as Error).message;
  }
}

describe("the queue's readers", () => {
  it('give an address or an InputError for any text, and never show a password', async () => {
    const junk = fc.string({ unit: fc.constantFrom(...':/?#@%[]\\ a1é\n'.split('')), maxLength: 6 });
    const property = fc.asyncProperty(junk, junk, junk, async (before, after, end) => {
      const url = `redis://:${before}hunter2${after}@queue.example${end.replaceAll('@', '')}`;
      const refusal = await refusalBy(() => parseAddress(url));
      expect(refusal || parseAddress(url).shown).not.toContain('hunter2');
    });
    await fc.assert(property, { ...SEEDED, numRuns: 2000 });
  });

  it('give a job or an InputError for any value in any field', async () => {
    const sound = { formatVersion: 1, run: [], evaluation: EVALUATION, models: [null] };
    expect(readJob(sound)).toEqual(sound);
    const property = fc.asyncProperty(
      fc.constantFrom(...Object.keys(sound)),
      fc.jsonValue(),
      async (key, value) => {
        await refusalBy(() => readJob({ ...sound, [key]: value }));
      },
    );
    await fc.assert(property, { ...SEEDED, numRuns: 300 });
  });

  it('refuse any bytes for a checkpoint, gzipped or not, with an InputError', async () => {
    const folder = scratch();
    const property = fc.asyncProperty(fc.uint8Array(), fc.boolean(), async (bytes, isGzipped) => {
      const data = Buffer.from(isGzipped ? gzipSync(bytes) : bytes).toString('base64');
      expect(await refusalBy(() => unpackRun([{ name: 'checkpoint.msgpack', data }], folder))).toContain(
        'damaged',
      );
    });
    await fc.assert(property, { ...SEEDED, numRuns: 50 });
  });

  it.each([
    'past/../model.json',
    'past/1/../../x.bin',
    '/past/1/model.json',
    'past/1/bot.js',
    'past\\1\\a.bin',
  ])('refuse the file name %s', (name) => {
    expect(fileBundleSchema.safeParse([{ name, data: '' }]).success).toBe(false);
  });
});

describe('a job', () => {
  it.each([{ encoder: './mine.js' }, { reward: './mine.js' }, { loss: './mine.js' }])(
    'cannot hold the setting %j',
    async (setting) => {
      const state = await initialState(resolveConfig(TINY));
      const changed = { ...state, config: { ...state.config, ...setting } } as typeof state;
      for (const given of [changed, { ...state, response: changed }])
        expect(() => checkPortable(given)).toThrow('"./mine.js" cannot go through a queue');
    },
  );

  it("replaces a run's past models with its own", async () => {
    const [ahead, behind] = [scratch(), scratch()];
    await train({ ...TINY, out: ahead, workers: 1 });
    await train({ ...TINY, steps: 200, seed: 2, out: behind, workers: 1 });
    const pastOf = (run: string) => new Set(readdirSync(join(run, 'past'), { recursive: true }));
    expect([...pastOf(behind)].some((path) => !pastOf(ahead).has(path))).toBe(true);

    const { run } = await packJob(ahead, EVALUATION, [null]);
    await receiveRun({ run, steps: TINY.steps, hasModel: false }, behind);
    expect(pastOf(behind)).toEqual(pastOf(ahead));
    expect(readFileSync(join(behind, 'past/index.json'))).toEqual(
      readFileSync(join(ahead, 'past/index.json')),
    );
  });
});
