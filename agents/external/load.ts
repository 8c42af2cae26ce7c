import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import {
  type Agent,
  type AsyncAgent,
  type ClosableAgent,
  playsRules,
  type PolicyAgent,
} from '../../env/agent.js';
import { freshSeed } from '../../env/random.js';
import type { Rules } from '../../env/rules.js';
import { InputError, quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { loadModel, modelFolder } from '../../models/files/load.js';
import { type Model, MODEL_FILE } from '../../models/model.js';
import {
  type AgentSpec,
  buildAgent,
  isBuiltIn,
  type ProgramSpec,
  programSpec,
  resolveBuiltIn,
  unknownAgent,
} from '../spec.js';
import { agentOf, importBot, isModuleName } from './module.js';
import { DEFAULT_TIMEOUT, needsWaiting, type OutsideOptions, timeoutSchema } from './outside.js';

/** Options of `loadAgent`. */
export interface LoadAgentOptions {
  /** Seconds that a program has for a move, or a URL's server for a reply. Default 10. */
  timeout?: number;
}

const optionsSchema = z.strictObject({ timeout: timeoutSchema });

function isUrl(name: string): boolean {
  return /^https?:\/\//i.test(name);
}

async function modelInFolder(name: string): Promise<Model> {
  const folder = modelFolder(name);
  if (!existsSync(folder)) throw unknownAgent(name, ", a model's folder, a .js file, exec:COMMAND or a URL");
  if (statSync(folder).isDirectory()) return loadModel(folder);
  throw new InputError(
    `agent ${quote(name)} is a file, but no .js or .mjs one: name a model by its folder, and a bot in another language by its command, as in "exec:python3 bot.py"`,
  );
}

/**
 * What any agent's name stands for. It reads a model, but runs no bot and calls no server.
 * A name can stand for a command, so it must come from the person at this machine, never from a request or a queue.
 */
export async function resolveAgent(name: string): Promise<AgentSpec> {
  const program = programSpec(name);
  if (program) return program;
  if (isUrl(name)) return { kind: 'url', name, url: name };
  if (await isModuleName(name)) return { kind: 'module', name, path: name };
  // A folder may itself be called `ppo+search`.
  const base = name.replace(/(\+anyrules)?(\+search(:[^/\\+]*)?)?$/, '');
  if (!isBuiltIn(base) && !existsSync(base) && existsSync(join(name, MODEL_FILE)))
    return { kind: 'model', name, model: await loadModel(name) };
  return resolveBuiltIn(name, modelInFolder);
}

// The code for outside bots is imported on demand, since `node:https` and `node:child_process` are slow to load.

async function startProgram(spec: ProgramSpec, options: OutsideOptions): Promise<ClosableAgent> {
  return (await import('./blocking-agent.js')).BlockingAgent.start(spec, options);
}

/** Builds an agent that answers at once, which is any but a URL's. Give it to `closeAgent` when it is done. */
export async function startAgent(spec: AgentSpec): Promise<Agent> {
  switch (spec.kind) {
    case 'url':
      throw needsWaiting();
    case 'module':
      return (await import('./guarded-module.js')).startGuardedModule(spec);
    case 'program':
      // A fixed seed, so that a training run repeats.
      return startProgram(spec, { timeout: DEFAULT_TIMEOUT, seed: 0 });
    default:
      return buildAgent(spec);
  }
}

/** Builds an agent for the arena, where a file or a program has a process of its own and is asked in batches. */
export async function startIsolatedAgent(
  spec: AgentSpec,
  options: OutsideOptions,
): Promise<Agent | AsyncAgent> {
  switch (spec.kind) {
    case 'url':
      return new (await import('./remote.js')).RemoteAgent(spec.name, spec.url, options);
    case 'module':
    case 'program':
      return (await import('./process-agent.js')).ProcessAgent.start(spec, options);
    default:
      return buildAgent(spec);
  }
}

/** Ends the process or the connections behind an agent, if it has any. A process also ends with its thread. */
export async function closeAgent(agent: Agent | ClosableAgent | AsyncAgent): Promise<void> {
  if ('close' in agent) await agent.close();
}

export async function loadLocalAgent(name: string): Promise<Agent> {
  return startAgent(await resolveAgent(name));
}

/** A bot, a shipped opponent or a model's folder, with its policy. */
export async function loadPolicyAgent(name: string): Promise<PolicyAgent> {
  return buildAgent(await resolveBuiltIn(name, modelInFolder));
}

/** The champion, or `advice` under rules that the champion cannot play. */
export async function strongestAgent(rules: Rules): Promise<PolicyAgent> {
  const champion = await loadPolicyAgent('champion');
  return playsRules(champion.policy, rules) ? champion : loadPolicyAgent('advice');
}

/** A server's agent. It answers in its own time, so it can play in `evaluate` and `tournament` but in no environment. */
export function loadAgent(
  url: `http${'' | 's'}://${string}`,
  options?: LoadAgentOptions,
): Promise<AsyncAgent>;
/** A program's agent. It waits for each move, so it can play anywhere. */
export function loadAgent(command: `exec:${string}`, options?: LoadAgentOptions): Promise<ClosableAgent>;
/**
 * An agent by name: a bot, a shipped level, a model's folder, or a `.js` file, which then runs on the caller's thread.
 * If the name turns out to be a URL, the agent is an `AsyncAgent` whose `act` throws.
 */
export function loadAgent(name: string, options?: LoadAgentOptions): Promise<Agent>;
export async function loadAgent(name: string, options: LoadAgentOptions = {}): Promise<Agent | AsyncAgent> {
  validate(z.string(), name, "the agent's name");
  const { timeout } = validate(optionsSchema, options, 'options');
  const spec = await resolveAgent(name);
  if (spec.kind === 'url') return startIsolatedAgent(spec, { timeout, seed: freshSeed() });
  if (spec.kind === 'program') return startProgram(spec, { timeout, seed: freshSeed() });
  return spec.kind === 'module' ? agentOf(name, await importBot(spec.path)) : buildAgent(spec);
}
