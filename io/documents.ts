import { createReadStream } from 'node:fs';
import { parseDocument } from 'yaml';
import { decodeText } from '../input/bytes.js';
import { codeOf, InputError, messageOf } from '../input/errors.js';

export const DOCUMENT_LIMIT = 2 * 1024 * 1024;

/** Parses JSON or YAML. A key given twice is an error. */
export function parseText(text: string, label: string): unknown {
  if (text.trim() === '') throw new InputError(`${label} is empty`);
  const document = parseDocument(text.replace(/\r\n?/g, '\n'));
  try {
    const problem = document.errors[0] ?? document.warnings[0];
    if (problem) throw problem;
    return document.toJS();
  } catch (error) {
    if (text.includes('\u00a0'))
      throw new InputError(`${label} holds a no-break space: type a plain space there`);
    const stray = /^\s*(```|\/\/|\/\*)/m.exec(text);
    const [cause] = stray
      ? [`a line starts with ${stray[1]}, and comments start with #`]
      : messageOf(error).split('\n');
    throw new InputError(`${label} is not valid JSON or YAML: ${cause.replace(/:$/, '')}`);
  }
}

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
};

/** The error for a file that the user named and that could not be opened. */
export function unreadable(path: string, error: unknown): InputError {
  return new InputError(`cannot read ${path}: ${FILE_PROBLEMS[codeOf(error) ?? ''] ?? messageOf(error)}`);
}

/** Reads a JSON or YAML file that a person wrote. The path `-` is standard input. */
export async function readDocument(path: string): Promise<unknown> {
  const label = path === '-' ? 'standard input' : path;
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
  return parseText(decodeText(Buffer.concat(chunks), label), label);
}
