import { decodeBase64 } from '../input/bytes.js';
import { EMBEDDED_MODELS } from './embedded/models.js';
import type { Model } from './model.js';
import { readModel } from './read-model.js';
import { memorySource } from './sources.js';

/** The shipped opponents, from the weakest to the strongest. */
export const LEVELS = ['beginner', 'easy', 'medium', 'hard', 'champion'] as const;

export function isShipped(name: string): boolean {
  return Object.hasOwn(EMBEDDED_MODELS, name);
}

/** A shipped model from its copy in JavaScript, which the build makes so that any bundler can carry it. */
export async function embeddedModel(name: string): Promise<Model | undefined> {
  if (!isShipped(name)) return undefined;
  const { json, weights } = await EMBEDDED_MODELS[name]();
  return readModel(memorySource({ json, weights: decodeBase64(weights) }));
}
