import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { openModel } from '../../../models/files/load.js';
import { readPast } from '../../../models/files/past.js';
import { train } from '../../../training/train.js';
import { scratch } from '../../cli.js';

it.each([
  [
    { hidden: Array(8).fill(2048), ppo: { games: 256, horizon: 1, minibatches: 1, shards: 256 } },
    'ppo.shards (256)',
  ],
  [{ hidden: Array(8).fill(2048) }, 'hidden (2048, 2048'],
])('a run that memory cannot hold is refused before it makes a folder: %#', async (settings, culprit) => {
  const limit = vi.spyOn(process, 'constrainedMemory').mockReturnValue(2e9);
  onTestFinished(() => limit.mockRestore());
  const out = join(scratch(), 'run');
  await expect(train({ ...settings, out })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(culprit),
  });
  expect(existsSync(out)).toBe(false);
});

it('a run that diverges in its last update fails, and keeps no model of that update', async () => {
  const out = scratch();
  const ppo = { games: 64, horizon: 16, minibatches: 1, learningRate: 1e30 };
  await expect(
    train({ steps: 1, hidden: [16], ppo, evaluation: { against: [] }, out, workers: 1 }),
  ).rejects.toThrow('ppo.learningRate');
  expect((await openModel(out)).metadata.steps).toBe(0);
  expect(readPast(out)).toEqual([]);
});
