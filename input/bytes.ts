import { InputError } from './errors.js';

/**
 * Decodes text as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark. Bytes that are no
 * text are an error, or without `fatal` become U+FFFD.
 */
export function decodeText(bytes: Uint8Array, label: string, { fatal = true } = {}): string {
  let encoding = 'utf-8';
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] !== 0 && bytes[1] === 0)) encoding = 'utf-16le';
  if ((bytes[0] === 0xfe && bytes[1] === 0xff) || (bytes[0] === 0 && bytes[1] > 0)) encoding = 'utf-16be';
  try {
    return new TextDecoder(encoding, { fatal }).decode(bytes);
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
