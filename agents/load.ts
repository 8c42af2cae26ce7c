import * as z from 'zod';
import type { BuiltInAgent } from '../env/agent.js';
import { InputError, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { needsTensorflow, topologyOf } from '../models/dense-stack.js';
import { importModel, importSchema, type ModelSettings } from '../models/import.js';
import { isLayersModel, type LayersModel } from '../models/layers-model.js';
import { prepareGraph } from '../models/layers-network.js';
import type { Tensorflow } from '../models/tfjs/types.js';
import type { Model } from '../models/model.js';
import { readModel } from '../models/read-model.js';
import { embeddedModel, memorySource, type ModelFiles, urlSource } from '../models/sources.js';
import { MAX_PLAYOUTS } from './search/mcts.js';
import { botPolicy, buildAgent, builtInSpec, splitSearch, unknownAgent } from './spec.js';

/** A bot or a shipped opponent by name, with or without `+search`. A model is fetched only when it is asked for. */
export function loadAgent(name: string): Promise<BuiltInAgent>;
export async function loadAgent(name: string, options?: unknown): Promise<BuiltInAgent> {
  validate(z.string(), name, "the agent's name");
  const [option] = Object.keys(Object(options) as object);
  if (option !== undefined) {
    throw new InputError(
      `unknown option ${quote(option)}: loadAgent takes only a name here, as in "champion+search", and decide() takes a temperature and a seed`,
    );
  }
  const { base } = splitSearch(name);
  const model = await embeddedModel(base);
  if (!model && base !== '' && !botPolicy(base))
    throw unknownAgent(base, ', or a model of your own through loadModelAgent()');
  return buildAgent(builtInSpec(name, model));
}

/** A model: its files in memory, the address of its folder or `model.json`, or a `tf.LayersModel`. */
export type ModelAgentSource = ModelFiles | string | URL | LayersModel;

/** How a model of one's own plays. The settings of `saveModel` are for a `tf.LayersModel` alone. */
export interface ModelAgentOptions extends ModelSettings {
  /** Default `model`. */
  name?: string;
  /** Looks ahead, as `+search` does. A number gives the playouts of a move. Default false. */
  search?: boolean | number;
  /** TensorFlow.js, with core and layers. Outside Node, a model that the kernels cannot run needs it. */
  tf?: object;
}

const optionsSchema = z.strictObject({
  name: z.string().default('model'),
  search: z.union([z.boolean(), z.int().min(1).max(MAX_PLAYOUTS)]).default(false),
  tf: z
    .custom<Tensorflow>(
      (tf) => ['tidy', 'loadLayersModel'].every((name) => name in Object(tf)),
      'expected TensorFlow.js, with core and layers',
    )
    .optional(),
});
const wrapSchema = optionsSchema.extend(importSchema.omit({ model: true, layers: true }).shape);

/** What only Node can do. */
interface Host {
  /** @internal */
  startTensorflow(): Promise<Tensorflow>;
  readFolder(name: string): Promise<Model>;
}

function readSource(source: ModelFiles | string | URL, host?: Host): Promise<Model> {
  if (host && typeof source === 'string' && !/^https?:\/\//i.test(source)) return host.readFolder(source);
  return readModel(
    typeof source === 'string' || source instanceof URL ? urlSource(source) : memorySource(source),
  );
}

export async function modelAgentOf(
  source: ModelAgentSource,
  options: ModelAgentOptions,
  host?: Host,
): Promise<BuiltInAgent> {
  const { name, search, tf, ...settings } = validate(
    isLayersModel(source) ? wrapSchema : optionsSchema,
    options,
    'options',
  );
  const model = await (isLayersModel(source)
    ? importModel({ model: source, ...settings })
    : readSource(source, host));
  if (needsTensorflow(model)) {
    const tensorflow = tf ?? (await host?.startTensorflow());
    if (!tensorflow)
      throw new InputError(
        'the model is no chain of dense layers with ReLU, tanh, ELU or SiLU, so it needs TensorFlow.js: pass that as options.tf',
      );
    await tensorflow.ready();
    await prepareGraph(tensorflow, { topology: topologyOf(model), weights: model.weights }, 'the model');
  }
  const playouts = typeof search === 'number' ? search : undefined;
  return buildAgent({ kind: 'model', name, model, search: search ? { playouts } : undefined });
}

/** An agent that plays a model of your own. Of a `tf.LayersModel` it takes a copy. */
export function loadModelAgent(
  source: ModelAgentSource,
  options: ModelAgentOptions = {},
): Promise<BuiltInAgent> {
  return modelAgentOf(source, options);
}
