import { existsSync, statSync } from 'node:fs';
import { PolicyAgent, type Policy } from '../env/agent.js';
import { didYouMean, InputError, quote } from '../env/errors.js';
import { loadModel } from '../models/load-model.js';
import { LEVELS, modelFolder } from '../models/shipped.js';
import { advicePolicy } from './advice.js';
import { randomPolicy, thresholdPolicy } from './baselines.js';
import { MctsPolicy } from './mcts.js';
import { playoutsOf, splitSearch, withSearch } from './model-policy.js';
import { NetworkPolicy } from './network.js';

const EXAMPLES = ['random', 'threshold:5', 'advice', 'mcts', ...LEVELS];

/** The bot with this name, if it is one that needs no file. A bot's name with a bad number is an error. */
export function baselinePolicy(name: string): Policy | undefined {
  if (name === 'random') return randomPolicy;
  if (name === 'advice') return advicePolicy;
  const mcts = /^mcts(?::(.*))?$/s.exec(name);
  if (mcts) return new MctsPolicy(playoutsOf(name, mcts[1]));
  const threshold = /^threshold(?::(.*))?$/s.exec(name);
  if (!threshold) return undefined;
  if (!/^-?\d{1,6}(\.\d+)?$/.test(threshold[1] ?? '')) {
    throw new InputError(`agent ${quote(name)} needs a number, as in "threshold:5"`);
  }
  return thresholdPolicy(Number(threshold[1]));
}

async function networkPolicy(name: string): Promise<NetworkPolicy> {
  const folder = modelFolder(name);
  if (!existsSync(folder)) {
    const hint =
      didYouMean(name, EXAMPLES) ||
      ` Expected ${EXAMPLES.join(', ')}, a model's folder, a .js file or a URL.`;
    throw new InputError(`unknown agent ${quote(name)}.${hint}`);
  }
  if (!statSync(folder).isDirectory()) {
    throw new InputError(
      `agent ${quote(name)} is a file, but no .js or .mjs one: name a model by its folder, and serve a bot in another language over HTTP`,
    );
  }
  return new NetworkPolicy(name, await loadModel(folder));
}

/** A built-in bot, or a shipped opponent or a model's folder with or without `+search`, by name. */
export async function loadPolicyAgent(name: string): Promise<PolicyAgent> {
  const { base, search } = splitSearch(name);
  const baseline = baselinePolicy(base);
  if (search && (base === '' || baseline)) {
    throw new InputError(`agent ${quote(name)} needs a model before "+search", as in "champion+search"`);
  }
  return new PolicyAgent(name, baseline ?? withSearch(name, await networkPolicy(base), search));
}

/** Whether `name` stands for an agent of this package, and so for no file. */
export function isBuiltIn(name: string): boolean {
  const { base } = splitSearch(name);
  return baselinePolicy(base) !== undefined || LEVELS.some((level) => level === base);
}
