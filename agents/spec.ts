import { type Policy, PolicyAgent } from '../env/agent.js';
import { parseCount } from '../input/count.js';
import { didYouMean, InputError, quote } from '../input/errors.js';
import type { Model } from '../models/model.js';
import { isShipped, LEVELS, withoutPrefix } from '../models/sources.js';
import { advicePolicy, randomPolicy, thresholdPolicy } from './baselines.js';
import { NetworkPolicy } from './network.js';
import { MAX_PLAYOUTS, MctsPolicy } from './search/mcts.js';
import { SearchPolicy } from './search/search.js';
import { STRANGERS } from './strangers.js';
import { Styles } from './styles.js';

/** What a name that ends in `+search` or `+search:N` adds to a model. */
interface Search {
  readonly playouts?: number;
}

/** A model comes whole, because its folder may change or go once it has been read. */
export interface ModelSpec {
  readonly kind: 'model';
  readonly name: string;
  readonly model: Model;
  readonly search?: Search;
}

/** The agents that play anywhere, on the caller's thread. */
export type BuiltInSpec = ModelSpec | { readonly kind: 'bot'; readonly name: string; readonly bot: string };

/** A user's JavaScript file. */
export interface ModuleSpec {
  readonly kind: 'module';
  readonly name: string;
  readonly path: string;
}

/** A user's program, which reads positions and writes moves. */
export interface ProgramSpec {
  readonly kind: 'program';
  readonly name: string;
  readonly command: string;
  /** Where it runs, if not in the working directory. */
  readonly folder?: string;
}

/** An agent as plain data, from which any thread builds the same one. `name` is only what it is called. */
export type AgentSpec =
  | BuiltInSpec
  | ModuleSpec
  | ProgramSpec
  | { readonly kind: 'url'; readonly name: string; readonly url: string };

/** The program that `name` stands for, if it is `exec:COMMAND`. */
export function programSpec(name: string): ProgramSpec | undefined {
  return name.startsWith('exec:')
    ? { kind: 'program', name, command: name.slice('exec:'.length) }
    : undefined;
}

/** The N of a name that ends in `:N`, given the text after the colon. */
function playoutsOf(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const playouts = parseCount(text) ?? 0;
  if (playouts < 1 || playouts > MAX_PLAYOUTS) {
    throw new InputError(`agent ${quote(name)} needs a number of playouts from 1 to ${MAX_PLAYOUTS}`);
  }
  return playouts;
}

const SUFFIX = /(\+anyrules)?(\+search(?::([^/\\+]*))?)?$/;

export function baseOf(name: string): string {
  return name.replace(SUFFIX, '');
}

export interface NameParts {
  readonly base: string;
  readonly anyRules: boolean;
  readonly search?: Search;
}

/** Takes `+anyrules`, and then `+search` or `+search:N`, off the end of a name. */
export function splitSearch(name: string): NameParts {
  const [, anyRules, search, playouts] = SUFFIX.exec(name) ?? [];
  return {
    base: baseOf(name),
    anyRules: Boolean(anyRules),
    search: search ? { playouts: playoutsOf(name, playouts) } : undefined,
  };
}

/** The bot with this name, if there is one. A bot's name with a bad number is an error. */
export function botPolicy(name: string): Policy | undefined {
  if (name === 'random') return randomPolicy;
  if (name === 'advice') return advicePolicy;
  if (name === 'styles') return new Styles();
  if (STRANGERS.has(name)) return STRANGERS.get(name);
  const mcts = /^mcts(?::(.*))?$/s.exec(name);
  if (mcts) return new MctsPolicy(playoutsOf(name, mcts[1]));
  const threshold = /^threshold(?::(.*))?$/s.exec(name);
  if (!threshold) return undefined;
  if (!/^-?\d{1,6}(\.\d+)?$/.test(threshold[1] ?? '')) {
    throw new InputError(`agent ${quote(name)} needs a number, as in "threshold:5"`);
  }
  return thresholdPolicy(Number(threshold[1]));
}

/** A field of opponents that never changes, so that scores against it can be cited. */
export const BENCHMARK = 'benchmark-1';

export const BENCHMARK_FIELD: readonly string[] = [
  'threshold:5',
  'threshold:10',
  'advice',
  ...STRANGERS.keys(),
  'champion-1',
  'champion-2',
];

/** Whether `name` stands for an agent of this package, and so for no file. */
export function isBuiltIn(name: string): boolean {
  const base = baseOf(withoutPrefix(name));
  return botPolicy(base) !== undefined || isShipped(base);
}

/** Refuses to write a model to a folder whose name would then stand for another agent. */
export function checkFolderName(folder: string, label: string): void {
  if (!isBuiltIn(folder) && folder !== BENCHMARK && !programSpec(folder)) return;
  throw new InputError(
    `${label} is ${quote(folder)}, which as an agent's name means a built-in one: write ${quote(`./${folder}`)}`,
  );
}

/** `others` are the further kinds of name that the caller takes. */
export function unknownAgent(name: string, others = ''): InputError {
  if (name === BENCHMARK)
    return new InputError(`"${BENCHMARK}" is a field of opponents, not an agent: give it to --against`);
  const examples = ['random', 'threshold:5', 'advice', 'styles', 'mcts', ...LEVELS];
  const hint =
    didYouMean(name, [...examples, ...BENCHMARK_FIELD, BENCHMARK]) ||
    ` Expected ${examples.join(', ')}${others}.`;
  return new InputError(`unknown agent ${quote(name)}.${hint}`);
}

/** The bot called `name`; or, given the model that its base stands for, that model with or without search. */
export function builtInSpec(
  name: string,
  model?: Model,
  { anyRules, search } = splitSearch(name),
): BuiltInSpec {
  if (model && anyRules) model = { ...model, metadata: { ...model.metadata, houseRules: true } };
  if (model) return { kind: 'model', name, model, search };
  if (!search && !anyRules) return { kind: 'bot', name, bot: name };
  const suffix = search ? '+search' : '+anyrules';
  throw new InputError(`agent ${quote(name)} needs a model before "${suffix}", as in "champion${suffix}"`);
}

/** Each network holds WebAssembly memory, which is slow to be collected, so pass `network` if the model has one. */
export function buildAgent(spec: BuiltInSpec, network?: NetworkPolicy): PolicyAgent {
  const { name } = spec;
  if (spec.kind === 'bot') {
    const policy = botPolicy(spec.bot);
    if (!policy) throw unknownAgent(spec.bot);
    return new PolicyAgent(name, policy);
  }
  network ??= new NetworkPolicy(name, spec.model);
  if (!spec.search) return new PolicyAgent(name, network);
  const { reward, winShares } = spec.model.metadata;
  if (winShares) return new PolicyAgent(name, new SearchPolicy(network, spec.search.playouts));
  throw new InputError(
    `agent ${quote(name)} needs a model that estimates win shares, and this one, trained on ${quote(reward)}, does not`,
  );
}
