import { stat } from 'node:fs/promises';
import type { Action } from '../../env/action.js';
import type { Agent, RandomSource } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { freshSeed, Random } from '../../env/random.js';
import { cannotLoad, importFunction, isModuleFile } from '../../io/user-module.js';
import { isForced } from './outside.js';

/** The default export of a user's file. Whoever calls it checks the answer. */
export type Bot = (position: Position, random: RandomSource) => unknown;

/** Whether `name` stands for a user's bot. A model's folder may also end in `.js`. */
export async function isModuleName(name: string): Promise<boolean> {
  if (!isModuleFile(name)) return false;
  const found = await stat(name).catch(() => {
    throw cannotLoad('bot', name, 'there is no such file');
  });
  return !found.isDirectory();
}

export function importBot(path: string): Promise<Bot> {
  return importFunction('bot', path, 'from a position to an action');
}

/** A user's bot on the caller's thread. */
export function agentOf(name: string, bot: Bot): Agent {
  return {
    name,
    act: (position, random = new Random(freshSeed())) =>
      isForced(position) ? 'take' : (bot(position, random) as Action),
  };
}
