import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The first of these programs that is on the PATH. */
export function findProgram(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
}

/** For `describe.skipIf`. It says what is missing, and under NOTHANKS_NO_SKIP, which CI sets, that is a failure. */
export function lacks(what: string, found: unknown) {
  if (found) return false;
  if (process.env.NOTHANKS_NO_SKIP) throw new Error(`${what} is missing, and no test may be skipped`);
  console.warn(`Skipping the tests that need ${what}: it is not installed.`);
  return true;
}
