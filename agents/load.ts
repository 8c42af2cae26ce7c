import type { Agent, AsyncAgent } from '../env/agent.js';
import { loadPolicyAgent } from './local.js';

/** An agent that plays on the caller's thread, by name. */
export function loadLocalAgent(name: string): Promise<Agent> {
  return loadPolicyAgent(name);
}

/** An agent, by name. */
export function loadAgent(name: string): Promise<Agent> {
  return loadLocalAgent(name);
}

/** An agent for the arena, by name. */
export function loadIsolatedAgent(name: string, _timeout: number): Promise<Agent | AsyncAgent> {
  return loadLocalAgent(name);
}
