import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { packageFile } from '../../io/package-files.js';
import { scratch } from '../cli.js';
import { codeBlocks, TUTORIAL } from '../pages.js';

const examples = codeBlocks('js').filter(({ page }) => page !== TUTORIAL);

it('finds the examples', () => {
  expect(examples.length).toBeGreaterThan(10);
});

it.each(examples)('runs the example at $page:$line', async ({ code }) => {
  const cwd = scratch();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(packageFile(), join(cwd, 'node_modules', 'nothanks-rl'), 'junction');
  symlinkSync(packageFile('node_modules', 'express'), join(cwd, 'node_modules', 'express'), 'junction');
  writeFileSync(join(cwd, 'example.mjs'), code);
  const { stderr } = await promisify(execFile)(process.execPath, ['example.mjs'], { cwd, timeout: 200_000 });
  expect(stderr).toBe('');
});
