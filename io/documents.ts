import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { decodeText } from '../input/bytes.js';
import { codeOf, InputError, messageOf } from '../input/errors.js';
import { parseText } from './yaml.js';

export const DOCUMENT_LIMIT = 2 * 1024 * 1024;

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  ENOTDIR: 'there is no such file',
  EACCES: 'permission is denied',
};

/** The error for a file that the user named and that could not be opened. */
export function unreadable(path: string, error: unknown): InputError {
  return new InputError(`cannot read ${path}: ${FILE_PROBLEMS[codeOf(error) ?? ''] ?? messageOf(error)}`);
}

export function tooNew(path: string, version: number, newest: number): InputError {
  return new InputError(
    `${path} has format version ${version}, but this nothanks-rl reads only up to ${newest}: upgrade it`,
  );
}

function labelOf(path: string): string {
  return path === '-' ? 'standard input' : path;
}

/** Reads a text file that a person wrote. The path `-` is standard input. */
export async function readText(path: string): Promise<string> {
  const label = labelOf(path);
  const source: AsyncIterable<Buffer> = path === '-' ? process.stdin : createReadStream(path);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of source) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > DOCUMENT_LIMIT) throw new Error('it is larger than the limit of 2 MB');
    }
  } catch (error) {
    throw unreadable(label, error);
  }
  const text = decodeText(Buffer.concat(chunks), label);
  if (text.includes('\0'))
    throw new InputError(`${label} holds zero bytes, which no text does: save it as UTF-8`);
  return text;
}

/** Reads a JSON or YAML file that a person wrote. The path `-` is standard input. */
export async function readDocument(path: string): Promise<unknown> {
  return parseText(await readText(path), labelOf(path));
}

/** Reads a JSON file that a program wrote, and that an editor may since have saved again. */
export async function readJson(path: string): Promise<unknown> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw unreadable(path, error);
  });
  return parseJson(bytes, path);
}

export function parseJson(bytes: Uint8Array, path: string): unknown {
  const text = decodeText(bytes, path);
  try {
    return JSON.parse(text);
  } catch {
    throw new InputError(`${path} is damaged: it is not valid JSON`);
  }
}
