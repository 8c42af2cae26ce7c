import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packageFile } from '../../../io/package-files.js';
import { train } from '../../../training/train.js';
import { scratch } from '../../cli.js';
import { tiny } from '../tiny.js';

const AT_ONCE = { workers: 1, signal: AbortSignal.abort() };
const eventFiles = (folder: string) => readdirSync(folder).filter((name) => name.includes('tfevents'));

it('a new run in the same folder has a new event file, named by the time', async () => {
  const out = scratch();
  await tiny({ out, ...AT_ONCE });
  const [first] = eventFiles(out);
  rmSync(out, { recursive: true });
  await tiny({ out, ...AT_ONCE });
  expect(eventFiles(out)).toEqual([expect.stringMatching(/^events\.out\.tfevents\.\d{10}\./)]);
  expect(eventFiles(out)).not.toEqual([first]);
});

it("a resumed run keeps its event file, and leaves another writer's alone", async () => {
  const [resume, other] = [scratch(), 'events.out.tfevents.1700000000.host.1.0'];
  cpSync(packageFile('test', 'fixtures', 'run-v3'), resume, { recursive: true });
  writeFileSync(join(resume, other), 'theirs');
  await train({ resume, ...AT_ONCE });
  expect(eventFiles(resume)).toEqual([other, 'events.out.tfevents.nothanks']);
  expect(readFileSync(join(resume, other), 'utf8')).toBe('theirs');
});
