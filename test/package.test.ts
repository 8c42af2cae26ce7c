import { readFileSync } from 'node:fs';
import { subset } from 'semver';
import { expect, it } from 'vitest';
import { packageFile } from '../io/package-files.js';

it('admits no version of Node that a dependency excludes', () => {
  const read = (file: string) => JSON.parse(readFileSync(packageFile(file), 'utf8'));
  const { node } = read('package.json').engines;
  const locked: Record<string, { dev?: true; engines?: { node?: string } }> =
    read('package-lock.json').packages;
  const narrower = Object.entries(locked).filter(
    ([, { dev, engines }]) => !dev && !subset(node, engines?.node ?? '*'),
  );
  expect(narrower.map(([path]) => path)).toEqual([]);
});
