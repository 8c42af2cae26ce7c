import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runCli, scratch } from '../../cli.js';

const trainWith = (NODE_PATH: string) =>
  runCli(['train', '--backend', 'tensorflow', '--out', scratch()], { env: { NODE_PATH } });

it('says how to install tfjs-node when it is missing', async () => {
  const { code, stderr } = await trainWith('');
  expect(stderr).toMatch(/is not installed.*npm install @tensorflow\/tfjs-node@4\.22\.0/);
  expect(code).toBe(2);
});

it('gives the cause when tfjs-node is broken', async () => {
  const modules = scratch();
  const folder = join(modules, '@tensorflow', 'tfjs-node');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'index.js'), "throw new Error('libtensorflow.so.2: cannot open it\\nmore');");
  const { stderr } = await trainWith(modules);
  expect(stderr).toContain('does not work here (libtensorflow.so.2: cannot open it)');
});
