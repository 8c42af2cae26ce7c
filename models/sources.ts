// Where a model can come from without a disk: memory, a URL, or the package itself.
import * as z from 'zod';
import { decodeBase64 } from '../input/bytes.js';
import { InputError, isError, messageOf, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { EMBEDDED_MODELS } from './embedded/models.js';
import { type Model, MODEL_FILE } from './model.js';
import { type ModelSource, readModel } from './read-model.js';

/** A model's files, in memory. */
export interface ModelFiles {
  /** `model.json`: its bytes, its text, or the object that the text stands for. */
  json: Uint8Array | ArrayBuffer | string | object;
  /** The bytes of its weights file, or of all its shards joined in order. */
  weights: Uint8Array | ArrayBuffer;
}

function isBytes(value: unknown): value is Uint8Array | ArrayBuffer {
  return value instanceof Uint8Array || value instanceof ArrayBuffer;
}

const filesSchema = z.strictObject({
  json: z.custom<ModelFiles['json']>(Boolean, `expected the bytes or the text of ${MODEL_FILE}`),
  weights: z.custom<ModelFiles['weights']>(isBytes, 'expected a Uint8Array or an ArrayBuffer'),
});

export function memorySource(files: ModelFiles): ModelSource {
  const { json, weights } = validate(filesSchema, files, 'files');
  const bytes = isBytes(json)
    ? new Uint8Array(json)
    : new TextEncoder().encode(typeof json === 'string' ? json : JSON.stringify(json));
  return {
    place: 'memory',
    json: () => Promise.resolve(bytes),
    weights: (_, index) => Promise.resolve(index === 0 ? new Uint8Array(weights) : new Uint8Array()),
  };
}

/** A file's bytes, or nothing if the server has no such file. */
async function download(url: URL): Promise<Uint8Array | undefined> {
  try {
    const response = await fetch(url);
    if (response.status === 404) return undefined;
    if (!response.ok) throw new Error(`the server answered HTTP ${response.status}`);
    // Hosts of single-page apps answer with their page for a file that they lack.
    if (response.headers.get('content-type')?.startsWith('text/html')) return undefined;
    return new Uint8Array(await response.arrayBuffer());
  } catch (error) {
    const cause = isError(error) && error.cause ? error.cause : error;
    throw new InputError(`cannot fetch ${url.origin}${url.pathname}: ${messageOf(cause)}`);
  }
}

/** The model whose folder or `model.json` is at `address`. In a browser, that may be relative to the page. */
export function urlSource(address: string | URL): ModelSource {
  let url: URL;
  try {
    url = new URL(address, globalThis.location?.href);
  } catch {
    throw new InputError(`the model's address is ${quote(address)}, expected a URL`);
  }
  if (!url.pathname.endsWith('.json')) url.pathname = url.pathname.replace(/\/*$/, `/${MODEL_FILE}`);
  // Without the query, which may hold a secret.
  const place = url.origin + url.pathname;
  return {
    place,
    async json() {
      const bytes = await download(url);
      if (bytes) return bytes;
      throw new InputError(`cannot fetch ${place}: the server has no such file`);
    },
    weights: (file) => download(new URL(encodeURIComponent(file) + url.search, url)),
  };
}

/** The shipped opponents, from the weakest to the strongest. */
export const LEVELS = ['beginner', 'easy', 'medium', 'hard', 'champion'] as const;

/** Before a name, it says that no folder is meant. */
export const BUILT_IN_PREFIX = 'builtin:';

export function withoutPrefix(name: string): string {
  return name.startsWith(BUILT_IN_PREFIX) ? name.slice(BUILT_IN_PREFIX.length) : name;
}

export function isShipped(name: string): boolean {
  return Object.hasOwn(EMBEDDED_MODELS, name);
}

/** A shipped model from its copy in JavaScript, which the build makes so that any bundler can carry it. */
export async function embeddedModel(name: string): Promise<Model | undefined> {
  if (!isShipped(name)) return undefined;
  const { json, weights } = await EMBEDDED_MODELS[name]();
  return readModel(memorySource({ json, weights: decodeBase64(weights) }));
}
