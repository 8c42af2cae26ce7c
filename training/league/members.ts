import { resolve } from 'node:path';
import { loadLocalAgent } from '../../agents/load.js';
import { modelIn, modelPolicy } from '../../agents/model-policy.js';
import { isModuleName } from '../../agents/module.js';
import { type Policy, policyOf } from '../../env/agent.js';
import type { Rules } from '../../env/rules.js';
import type { Model } from '../../models/model.js';

/** An opponent as data that a worker or a checkpoint can hold. A model comes whole, so its folder may change or go. */
export interface Member {
  readonly name: string;
  readonly model: Model | null;
}

/** Loads the agent, and checks that it can play all of `tables`. */
export async function loadMember(name: string, tables: readonly Rules[]): Promise<Member> {
  const policy = policyOf(await loadLocalAgent(name));
  for (const rules of tables) policy.checkRules?.(rules);
  return { name: (await isModuleName(name)) ? resolve(name) : name, model: modelIn(policy) ?? null };
}

export async function policyOfMember({ name, model }: Member): Promise<Policy> {
  return model ? modelPolicy(name, model) : policyOf(await loadLocalAgent(name));
}
