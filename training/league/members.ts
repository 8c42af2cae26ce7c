import { resolve } from 'node:path';
import { loadLocalAgent } from '../../agents/load.js';
import { isModuleName } from '../../agents/module.js';
import { NetworkPolicy } from '../../agents/network.js';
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
  if (policy instanceof NetworkPolicy) return { name, model: policy.model };
  return { name: (await isModuleName(name)) ? resolve(name) : name, model: null };
}

export async function policyOfMember({ name, model }: Member): Promise<Policy> {
  return model ? new NetworkPolicy(name, model) : policyOf(await loadLocalAgent(name));
}
