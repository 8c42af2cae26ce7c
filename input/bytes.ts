import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { InputError } from './errors.js';

/** Decodes UTF-8, or UTF-16 with its byte order mark. Bytes that are no text are an error. */
export function decodeText(bytes: Uint8Array, label: string): string {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`${label} is not valid ${encoding.toUpperCase()} text: save it as UTF-8`);
  }
}

export function decodeBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}
