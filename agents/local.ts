import { existsSync } from 'node:fs';
import { PolicyAgent, type Policy } from '../env/agent.js';
import { parseCount } from '../env/count.js';
import { didYouMean, InputError, quote } from '../env/errors.js';
import { loadModel } from '../models/load-model.js';
import { LEVELS, modelFolder } from '../models/shipped.js';
import { advicePolicy } from './advice.js';
import { randomPolicy, thresholdPolicy } from './baselines.js';
import { MctsPolicy, MOST_PLAYOUTS } from './mcts.js';
import { NetworkPolicy } from './network.js';
import { SearchPolicy } from './search.js';

const EXAMPLES = ['random', 'threshold:5', 'advice', 'mcts', ...LEVELS];

/** The N of a name that ends in `:N`, given the text after the colon. */
function playoutsOf(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const playouts = parseCount(text) ?? 0;
  if (playouts < 1 || playouts > MOST_PLAYOUTS)
    throw new InputError(`agent ${quote(name)} needs a number of playouts from 1 to ${MOST_PLAYOUTS}`);
  return playouts;
}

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
  return new NetworkPolicy(name, await loadModel(folder));
}

async function searchPolicy(name: string): Promise<SearchPolicy | undefined> {
  const parts = /^(.*)\+search(?::([^/\\]*))?$/s.exec(name);
  if (!parts) return undefined;
  const [, model, count] = parts;
  const playouts = playoutsOf(name, count);
  if (model === '' || baselinePolicy(model))
    throw new InputError(`agent ${quote(name)} needs a model before "+search", as in "champion+search"`);
  const network = await networkPolicy(model);
  const { reward, winShares } = network.model.metadata;
  if (!winShares) {
    throw new InputError(
      `agent ${quote(name)} needs a model that estimates win shares, and this one, trained on ${quote(reward)}, does not`,
    );
  }
  return new SearchPolicy(network, playouts);
}

/** A built-in bot, or a shipped opponent or a model's folder with or without `+search`, by name. */
export async function loadPolicyAgent(name: string): Promise<PolicyAgent> {
  return new PolicyAgent(
    name,
    (await searchPolicy(name)) ?? baselinePolicy(name) ?? (await networkPolicy(name)),
  );
}
