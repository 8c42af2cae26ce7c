import { z } from 'zod';
import type { BuiltInAgent } from '../env/agent.js';
import { validate } from '../input/validate.js';
import type { Model } from '../models/model.js';
import { readModel } from '../models/read-model.js';
import { embeddedModel } from '../models/shipped.js';
import { memorySource, type ModelFiles, urlSource } from '../models/sources.js';
import { MAX_PLAYOUTS } from './search/mcts.js';
import { buildAgent, resolveBuiltIn, unknownAgent } from './spec.js';

/** A bot or a shipped opponent by name, with or without `+search`. A model is fetched only when it is asked for. */
export async function loadAgent(name: string): Promise<BuiltInAgent> {
  validate(z.string(), name, "the agent's name");
  const spec = await resolveBuiltIn(name, async (base) => {
    const model = await embeddedModel(base);
    if (!model) throw unknownAgent(base, ', or a model of your own through loadModelAgent()');
    return model;
  });
  return buildAgent(spec);
}

/** How a model of one's own plays. */
export interface ModelAgentOptions {
  /** Default `model`. */
  name?: string;
  /** Looks ahead, as `+search` does. A number gives the playouts of a move. Default false. */
  search?: boolean | number;
}

const optionsSchema = z.strictObject({
  name: z.string().default('model'),
  search: z.union([z.boolean(), z.int().min(1).max(MAX_PLAYOUTS)]).default(false),
});

export function modelAgent(model: Model, options: ModelAgentOptions): BuiltInAgent {
  const { name, search } = validate(optionsSchema, options, 'options');
  const playouts = typeof search === 'number' ? search : undefined;
  return buildAgent({ kind: 'model', name, model, search: search ? { playouts } : undefined });
}

/** An agent that plays a model of your own: from its files in memory, or from the URL of its folder or `model.json`. */
export async function loadModelAgent(
  source: ModelFiles | string | URL,
  options: ModelAgentOptions = {},
): Promise<BuiltInAgent> {
  const isAddress = typeof source === 'string' || source instanceof URL;
  return modelAgent(await readModel(isAddress ? urlSource(source) : memorySource(source)), options);
}
