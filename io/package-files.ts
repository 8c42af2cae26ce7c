import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
const root = dirname(require.resolve('nothanks-rl/package.json'));

export const VERSION = (require('nothanks-rl/package.json') as { version: string }).version;

/** A file of this package, whatever the working directory, and whether the caller runs from source or from dist/. */
export function packageFile(...parts: string[]): string {
  return join(root, ...parts);
}
