import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('nothanks-rl/package.json'));

/** A file of this package, whatever the working directory, and whether the caller runs from source or from dist/. */
export function packageFile(...parts: string[]): string {
  return join(root, ...parts);
}
