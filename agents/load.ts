import { z } from 'zod';
import type { Agent, AsyncAgent } from '../env/agent.js';
import { freshSeed } from '../env/random.js';
import { validate } from '../env/validate.js';
import { loadPolicyAgent } from './local.js';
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

/** Imported on demand, since `node:https` is slow to load. */
async function loadRemoteAgent(url: string, options: OutsideOptions): Promise<Agent & AsyncAgent> {
  const { RemoteAgent } = await import('./remote.js');
  return new RemoteAgent(url, options);
}

/** An agent that plays on the caller's thread, by name. That is any but a URL's. */
export async function loadLocalAgent(name: string): Promise<Agent> {
  if (isUrl(name)) throw needsWaiting();
  return (await isModuleName(name)) ? loadModuleAgent(name) : loadPolicyAgent(name);
}

/** An agent for the arena, by name. A user's file gets a thread of its own, so that it can be stopped. */
export async function loadIsolatedAgent(name: string, options: OutsideOptions): Promise<Agent | AsyncAgent> {
  if (isUrl(name)) return loadRemoteAgent(name, options);
  return (await isModuleName(name)) ? ModuleThread.start(name, options) : loadPolicyAgent(name);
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
  return isUrl(name) ? loadRemoteAgent(name, { timeout, seed: freshSeed() }) : loadLocalAgent(name);
}
