// The user's own JavaScript: a bot, an encoder, a reward or a loss.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError, messageOf, quote } from '../input/errors.js';

export function isModuleFile(name: string): boolean {
  return /\.[cm]?js$/i.test(name);
}

export function cannotLoad(what: string, path: string, problem: string, options?: ErrorOptions): InputError {
  return new InputError(`cannot load the ${what} ${path}: ${problem}`, options);
}

/** Runs the module at `path`, and gives its default export to `accept`. Whatever either throws names the file. */
export async function importDefault<Value>(
  what: string,
  path: string,
  accept: (value: unknown) => Value,
): Promise<Value> {
  if (!existsSync(path)) throw cannotLoad(what, path, 'there is no such file');
  try {
    return accept(((await import(pathToFileURL(path).href)) as { default?: unknown }).default);
  } catch (cause) {
    throw cannotLoad(what, path, messageOf(cause), { cause });
  }
}

/** A module whose default export is a function. `purpose` says what it takes and gives. */
export function importFunction<Callable>(what: string, path: string, purpose: string): Promise<Callable> {
  return importDefault(what, path, (value) => {
    if (typeof value === 'function') return value as Callable;
    throw new Error(`its default export is ${quote(value)}, expected a function ${purpose}`);
  });
}

/** Tells whether a module, or a file that it imports by a relative path, has been edited. Line endings don't count. */
export function moduleDigest(path: string): string {
  const hash = createHash('sha256');
  const files = new Set([resolve(path)]);
  for (const file of files) {
    const source = readFileSync(file, 'utf8').replaceAll('\r', '');
    hash.update(source);
    for (const [, relative] of source.matchAll(/\b(?:from|import|require)[\s(]*['"](\.\.?\/[^'"]+)/g)) {
      try {
        // Node remembers where a file was, even once it has gone.
        files.add(realpathSync(createRequire(file).resolve(relative)));
      } catch {
        // It was in a comment or a string, or is missing.
      }
    }
  }
  return hash.digest('hex');
}
