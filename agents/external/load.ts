import { existsSync, statSync } from 'node:fs';
import { z } from 'zod';
import type { Agent, AsyncAgent, BuiltInAgent, PolicyAgent } from '../../env/agent.js';
import { freshSeed } from '../../env/random.js';
import { InputError, quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { loadModel, modelFolder } from '../../models/files/load.js';
import type { Model } from '../../models/model.js';
import type { ModelFiles } from '../../models/sources.js';
import { loadModelAgent as loadPortableModelAgent, modelAgent, type ModelAgentOptions } from '../load.js';
import { type AgentSpec, buildAgent, resolveBuiltIn, unknownAgent } from '../spec.js';
import { ModuleThread } from './module-thread.js';
import { isModuleName, loadModuleAgent } from './module.js';
import { needsWaiting, type OutsideOptions, timeoutSchema } from './outside.js';

/** Options of `loadAgent`. */
export interface LoadAgentOptions {
  /** Seconds that a URL's server has for a reply. Default 10. */
  timeout?: number;
}

const optionsSchema = z.strictObject({ timeout: timeoutSchema });

function isUrl(name: string): boolean {
  return /^https?:\/\//i.test(name);
}

async function modelInFolder(name: string): Promise<Model> {
  const folder = modelFolder(name);
  if (!existsSync(folder)) throw unknownAgent(name, ", a model's folder, a .js file or a URL");
  if (statSync(folder).isDirectory()) return loadModel(folder);
  throw new InputError(
    `agent ${quote(name)} is a file, but no .js or .mjs one: name a model by its folder, and serve a bot in another language over HTTP`,
  );
}

/** What any agent's name stands for. It reads a model, but runs no bot and calls no server. */
export async function resolveAgent(name: string): Promise<AgentSpec> {
  if (isUrl(name)) return { kind: 'url', name, url: name };
  if (await isModuleName(name)) return { kind: 'module', name, path: name };
  return resolveBuiltIn(name, modelInFolder);
}

/** Builds an agent that plays on the caller's thread. That is any but a URL's. */
export async function startAgent(spec: AgentSpec): Promise<Agent> {
  if (spec.kind === 'url') throw needsWaiting();
  return spec.kind === 'module' ? loadModuleAgent(spec.path) : buildAgent(spec);
}

/** Builds an agent for the arena. A user's file gets a thread of its own, so that it can be stopped. */
export async function startIsolatedAgent(
  spec: AgentSpec,
  options: OutsideOptions,
): Promise<Agent | AsyncAgent> {
  if (spec.kind === 'module') return ModuleThread.start(spec.path, options);
  if (spec.kind !== 'url') return buildAgent(spec);
  // On demand, since `node:https` is slow to load.
  const { RemoteAgent } = await import('./remote.js');
  return new RemoteAgent(spec.url, options);
}

export async function loadLocalAgent(name: string): Promise<Agent> {
  return startAgent(await resolveAgent(name));
}

/** A bot, a shipped opponent or a model's folder, with its policy. */
export async function loadPolicyAgent(name: string): Promise<PolicyAgent> {
  return buildAgent(await resolveBuiltIn(name, modelInFolder));
}

/** An agent that plays a model: from its folder, from its files in memory, or from a URL. */
export async function loadModelAgent(
  source: ModelFiles | string | URL,
  options: ModelAgentOptions = {},
): Promise<BuiltInAgent> {
  if (typeof source !== 'string' || isUrl(source)) return loadPortableModelAgent(source, options);
  return modelAgent(await loadModel(modelFolder(source)), options);
}

/** A server's agent. It answers in its own time, so it can play in `evaluate` and `tournament` but in no environment. */
export function loadAgent(
  url: `http${'' | 's'}://${string}`,
  options?: LoadAgentOptions,
): Promise<AsyncAgent>;
/**
 * An agent by name: a bot, a shipped level, a model's folder, or a `.js` file, which then runs on the caller's thread.
 * If the name turns out to be a URL, the agent is an `AsyncAgent` whose `act` throws.
 */
export function loadAgent(name: string, options?: LoadAgentOptions): Promise<Agent>;
export async function loadAgent(name: string, options: LoadAgentOptions = {}): Promise<Agent | AsyncAgent> {
  validate(z.string(), name, "the agent's name");
  const { timeout } = validate(optionsSchema, options, 'options');
  const spec = await resolveAgent(name);
  return spec.kind === 'url' ? startIsolatedAgent(spec, { timeout, seed: freshSeed() }) : startAgent(spec);
}
