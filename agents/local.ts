import { existsSync } from 'node:fs';
import { PolicyAgent, type Policy } from '../env/agent.js';
import { didYouMean, InputError, quote } from '../env/errors.js';
import { loadModel } from '../models/load-model.js';
import { LEVELS, modelFolder } from '../models/shipped.js';
import { advicePolicy } from './advice.js';
import { randomPolicy, thresholdPolicy } from './baselines.js';
import { NetworkPolicy } from './network.js';

const EXAMPLES = ['random', 'threshold:5', 'advice', ...LEVELS];

/** The bot with this name, if it is one that needs no file. A bot's name with a bad number is an error. */
export function baselinePolicy(name: string): Policy | undefined {
  if (name === 'random') return randomPolicy;
  if (name === 'advice') return advicePolicy;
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

/** A built-in bot, a shipped opponent or a model's folder, by name. */
export async function loadPolicyAgent(name: string): Promise<PolicyAgent> {
  return new PolicyAgent(name, baselinePolicy(name) ?? (await networkPolicy(name)));
}
