import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { codeOf, InputError } from '../input/errors.js';
import { checkReplaceable, remove, replaceFile, targetOf, unwritable } from '../io/atomic-file.js';
import { packageFile } from '../io/package-files.js';

const INDEX = 'index.html';
const SERVICE_WORKER = 'service-worker.js';
const ASSETS = 'assets';
/** The page asks a server for moves and hints, unless its index says otherwise. */
const SERVED = 'data-backend="server"';
const STATIC = 'data-backend="browser"';
/** Every export's file of one name starts with the same bytes, this many at least. */
const SIGNATURE = 64;

/** The names in a site's folder and in its assets, as URLs from the index. */
async function namesIn(folder: string): Promise<string[]> {
  const [top, assets] = await Promise.all(
    [folder, join(folder, ASSETS)].map((path) => readdir(path).catch((): string[] => [])),
  );
  return [...top.filter((name) => name !== ASSETS), ...assets.map((name) => `${ASSETS}/${name}`)];
}

/** The built page, set to run in the browser, with a service worker that stores it for use with no network. */
async function siteFiles(): Promise<Map<string, Buffer>> {
  const page = packageFile('dist', 'play', 'page');
  const files = new Map<string, Buffer>();
  for (const name of await namesIn(page)) files.set(name, await readFile(join(page, name)));
  files.set(INDEX, Buffer.from(String(files.get(INDEX)).replace(SERVED, STATIC)));
  // One missing file would fail the whole store, and some hosts turn Markdown into pages.
  const stored = [...files]
    .filter(([url]) => url !== SERVICE_WORKER && !url.endsWith('.md'))
    .map(([url, data]) => ({
      url,
      revision: url.startsWith(`${ASSETS}/`) ? null : createHash('sha256').update(data).digest('hex'),
    }));
  const list = `// Written by "nothanks export --site". It keeps these files for use with no network.\nself.SITE_FILES = ${JSON.stringify(stored)};\n`;
  return files.set(SERVICE_WORKER, Buffer.from(list + String(files.get(SERVICE_WORKER))));
}

/** The assets of an export in `folder`: those that its index loads, those that they load, and so on. */
async function exportedAssets(folder: string, present: readonly string[]): Promise<string[]> {
  const textOf = (name: string): Promise<string> => readFile(join(folder, name), 'latin1').catch(() => '');
  const index = await textOf(INDEX);
  const assets = present.filter((name) => /^assets\/.+-[\w-]{8}\.\w+$/.test(name));
  const found = new Set(
    assets.filter((name) => index.includes(STATIC) && /\/(index|icon)-/.test(name) && index.includes(name)),
  );
  for (const name of found) {
    const text = await textOf(name);
    for (const other of assets) if (text.includes(basename(other))) found.add(other);
  }
  return [...found];
}

/** Writes the page to `folder` as a static site, in place of an earlier export. Other files there are left alone. */
export async function writeSite(folder: string, overwrite = false): Promise<void> {
  if (folder === '') throw new InputError("the site's folder has no name");
  const files = await siteFiles();
  for (const [name, data] of overwrite ? [] : files) {
    await checkReplaceable(join(folder, name), 'from an earlier export', (head) =>
      name === INDEX ? head.includes(STATIC) : data.indexOf(head.subarray(0, SIGNATURE)) === 0,
    );
  }
  const present = await namesIn(folder);
  const outdated = (await exportedAssets(folder, present)).filter((name) => !files.has(name));
  const removeAll = (names: readonly string[]): Promise<unknown> =>
    Promise.all(names.map((name) => remove(join(folder, name))));
  const write = (name: string): Promise<void> => replaceFile(join(folder, name), files.get(name) ?? '');

  await mkdir(join(folder, ASSETS), { recursive: true }).catch((error: unknown) => {
    const isFile = ['ENOTDIR', 'EEXIST'].includes(codeOf(error) ?? '');
    throw isFile
      ? new InputError(`cannot write the site to ${folder}: a file is in the way`)
      : unwritable(folder, error);
  });
  await removeAll(present.filter((name) => files.has(targetOf(name) ?? '')));
  // The index and then the service worker go last, so that neither names a file that is not there yet.
  const first = [...files.keys()].filter((name) => name !== INDEX && name !== SERVICE_WORKER);
  try {
    for (const name of [...first, INDEX]) await write(name);
  } catch (error) {
    await removeAll(first.filter((name) => !present.includes(name)));
    throw error;
  }
  await removeAll(outdated);
  await write(SERVICE_WORKER);
}
