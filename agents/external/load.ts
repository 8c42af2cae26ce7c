import { existsSync, statSync } from 'node:fs';
import * as z from 'zod';
import type { Action } from '../../env/action.js';
import {
  type Agent,
  type AsyncAgent,
  type ClosableAgent,
  playsRules,
  type PolicyAgent,
} from '../../env/agent.js';
import { freshSeed, Random } from '../../env/random.js';
import type { Rules } from '../../env/rules.js';
import { InputError, quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { cannotLoad } from '../../io/user-module.js';
import { openModel, prepareModel } from '../../models/files/load.js';
import type { Model } from '../../models/model.js';
import { type AgentSpec, buildAgent, builtInSpec, unknownAgent } from '../spec.js';
import { BlockingAgent } from './blocking-agent.js';
import { asBuiltInName, isUrl, type ModelInFolder, readName } from './names.js';
import { importBot, isForced, type OutsideOptions, timeoutSchema } from './outside.js';
import { RemoteAgent } from './remote.js';

/** Options of `loadAgent`. */
export interface LoadAgentOptions {
  /** Seconds that a program has for a move, or a URL's server for a reply. Default 10. */
  timeout?: number;
}

const optionsSchema = z.strictObject({ timeout: timeoutSchema });

async function readModelIn({ base: name, folder }: ModelInFolder): Promise<Model> {
  if (!existsSync(folder)) throw unknownAgent(name, ", a model's folder, a .js file, exec:COMMAND or a URL");
  if (statSync(folder).isDirectory()) return openModel(folder);
  throw new InputError(
    `agent ${quote(name)} is a file, but no .js or .mjs one: name a model by its folder, and a bot in another language by its command, as in "exec:python3 bot.py"`,
  );
}

/**
 * What any agent's name stands for. It reads a model, but runs no bot and calls no server.
 * A name can stand for a command, so it must come from the person at this machine, never from a request or a queue.
 */
export async function resolveAgent(name: string): Promise<AgentSpec> {
  const found = readName(name);
  if (found.kind === 'module' && !existsSync(name)) throw cannotLoad('bot', name, 'there is no such file');
  return found.kind === 'folder' ? builtInSpec(found.name, await readModelIn(found), found) : found;
}

/**
 * How a caller asks for moves.
 * - `async`: it can wait. A file or a program has a process, and a URL is fetched.
 * - `sync`: it needs each move at once, so its thread sleeps while the process thinks.
 * - `imported`: the same, but a file runs on the caller's thread, with no timeout.
 */
type Asking<How> = OutsideOptions & { readonly ask: How };

/** Starts any agent, by its name or its spec. One that has a `close` should be closed when it is done. */
export function startAgent(
  agent: string | AgentSpec,
  options: Asking<'async'>,
): Promise<PolicyAgent | AsyncAgent>;
export function startAgent(agent: string | AgentSpec, options: Asking<'sync' | 'imported'>): Promise<Agent>;
export async function startAgent(
  agent: string | AgentSpec,
  { ask, timeout, seed = 0, temperature = 0 }: Asking<'async' | 'sync' | 'imported'>,
): Promise<Agent | AsyncAgent> {
  const spec = typeof agent === 'string' ? await resolveAgent(agent) : agent;
  const options = { timeout: timeoutSchema.parse(timeout), seed, temperature };
  if (spec.kind === 'model') await prepareModel(spec.model);
  if (spec.kind === 'bot' || spec.kind === 'model') return buildAgent(spec);
  if (spec.kind === 'url') {
    if (ask === 'async') return new RemoteAgent(spec, options);
    throw new InputError(
      'an agent at a URL answers in its own time, so it can play only in an evaluation or a tournament',
    );
  }
  if (spec.kind === 'module' && ask === 'imported') {
    const bot = await importBot(spec.path);
    return {
      name: spec.name,
      act: (position, random = new Random(freshSeed())) =>
        isForced(position) ? 'take' : (bot(position, random) as Action),
    };
  }
  // On demand, since execa is slow to load.
  if (ask === 'async') return (await import('./process-agent.js')).ProcessAgent.start(spec, options);
  return BlockingAgent.start(spec, options);
}

/** A bot, a shipped opponent or a model's folder, with its policy. */
export async function loadPolicyAgent(name: string): Promise<PolicyAgent> {
  const spec = await resolveAgent(name);
  if (spec.kind === 'bot' || spec.kind === 'model') return buildAgent(spec);
  throw unknownAgent(name, ", or a model's folder");
}

/** The champion, or `advice` under rules that the champion cannot play. */
export async function strongestAgent(rules: Rules): Promise<PolicyAgent> {
  const champion = await loadPolicyAgent(asBuiltInName('champion'));
  return playsRules(champion.policy, rules) ? champion : loadPolicyAgent(asBuiltInName('advice'));
}

/** A server's agent. It answers in its own time, so it can play in `evaluate` and `tournament` but in no environment. */
export function loadAgent(
  url: `http${'' | 's'}://${string}`,
  options?: LoadAgentOptions,
): Promise<AsyncAgent>;
/** A program's agent. It waits for each move, so it can play anywhere. */
export function loadAgent(command: `exec:${string}`, options?: LoadAgentOptions): Promise<ClosableAgent>;
/** An agent by name: a bot, a shipped level, a model's folder, or a `.js` file, which is imported. */
export function loadAgent(name: string, options?: LoadAgentOptions): Promise<Agent>;
export async function loadAgent(name: string, options: LoadAgentOptions = {}): Promise<Agent | AsyncAgent> {
  validate(z.string(), name, "the agent's name");
  const { timeout } = validate(optionsSchema, options, 'options');
  const terms = { timeout, seed: freshSeed() };
  return isUrl(name)
    ? startAgent(name, { ...terms, ask: 'async' })
    : startAgent(name, { ...terms, ask: 'imported' });
}
