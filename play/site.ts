import { cp, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, InputError, messageOf } from '../input/errors.js';
import { replaceFile } from '../io/atomic-file.js';
import { packageFile } from '../io/package-files.js';

const INDEX = 'index.html';
/** The page asks a server for moves and hints, unless its index says otherwise. */
const SERVED = 'data-backend="server"';
const STATIC = 'data-backend="browser"';

/** Refuses a folder in which the page's files would replace any but those of an earlier export. */
async function checkFree(folder: string, files: readonly string[]): Promise<void> {
  const present = await readdir(folder).catch((error: unknown): string[] => {
    if (codeOf(error) === 'ENOENT') return [];
    const cause = codeOf(error) === 'ENOTDIR' ? 'it is not a folder' : messageOf(error);
    throw new InputError(`cannot write the site to ${folder}: ${cause}`);
  });
  const taken = files.find((file) => present.includes(file));
  if (taken === undefined) return;
  if (present.includes(INDEX) && (await readFile(join(folder, INDEX), 'utf8')).includes(STATIC)) return;
  throw new InputError(
    `${join(folder, taken)} exists, and is not from an earlier export: name another folder`,
  );
}

/** Writes the page to `folder`, set to run the shipped opponents and the adviser in the browser. */
export async function writeSite(folder: string): Promise<void> {
  if (folder === '') throw new InputError("the site's folder has no name");
  const page = packageFile('dist', 'play', 'page');
  await checkFree(folder, await readdir(page));
  // The index goes last, so that a site being replaced never names a file that is not there yet.
  await cp(page, folder, { recursive: true, filter: (source) => source !== join(page, INDEX) });
  await replaceFile(join(folder, INDEX), (await readFile(join(page, INDEX), 'utf8')).replace(SERVED, STATIC));
}
