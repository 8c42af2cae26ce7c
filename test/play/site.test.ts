import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { writeSite } from '../../play/site.js';
import { CLI, runCli, scratch } from '../cli.js';

const listing = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).toSorted((a, b) => a.localeCompare(b));

function folderWith(files: Record<string, string>) {
  const folder = scratch();
  mkdirSync(join(folder, 'assets'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

async function exportedOver(files: Record<string, string>) {
  const folder = folderWith(files);
  await writeSite(folder);
  return listing(folder);
}

describe('an exported site', () => {
  it("replaces an earlier export whole, and leaves the owner's files", async () => {
    const own = { CNAME: 'mine', 'assets/my-tracking.js': 'mine' };
    const earlier = {
      'index.html': '<html data-backend="browser"> ./assets/index-AAAAAAAA.js ./assets/my-tracking.js',
      'assets/index-AAAAAAAA.js': 'worker-BBBBBBBB.js',
      'assets/worker-BBBBBBBB.js': './easy-CC-CCCCC.js',
      'assets/easy-CC-CCCCC.js': '',
      'index.html.123.partial': 'left by a kill',
    };
    const fresh = await exportedOver(own);
    expect(fresh).toEqual(expect.arrayContaining(['CNAME', join('assets', 'my-tracking.js'), 'index.html']));
    expect(await exportedOver({ ...own, ...earlier })).toEqual(fresh);
  });

  it.each(['index.html', 'service-worker.js'])(
    "replaces somebody else's %s only when told to",
    async (name) => {
      const folder = folderWith({ [name]: 'mine' });
      await expect(writeSite(folder)).rejects.toThrow(`${name} exists, and is not from an earlier export`);
      expect([listing(folder).length, readFileSync(join(folder, name), 'utf8')]).toEqual([2, 'mine']);
      expect((await runCli(['export', '--site', folder, '--overwrite'])).code).toBe(0);
      await writeSite(folder);
    },
  );

  it.skipIf(process.platform === 'win32')(
    'leaves nothing when a write fails, and can be tried again',
    async () => {
      const folder = folderWith({});
      // The limit on a file's size, in blocks, lets the first few files through.
      const limited = [
        '-c',
        'ulimit -f 100; exec "$@"',
        'sh',
        process.execPath,
        CLI,
        'export',
        '--site',
        folder,
      ];
      await expect(promisify(execFile)('sh', limited)).rejects.toThrow('cannot write');
      expect(listing(folder)).toEqual(['assets']);
      await writeSite(folder);
      expect(listing(folder)).toEqual(await exportedOver({}));
    },
  );
});
