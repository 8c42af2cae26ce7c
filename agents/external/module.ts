import { stat } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import type { Action } from '../../env/action.js';
import type { Agent, RandomSource } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { freshSeed, Random } from '../../env/random.js';
import { InputError, messageOf, quote } from '../../input/errors.js';
import { isForced } from './outside.js';

/** The default export of a user's file. Whoever calls it checks the answer. */
export type Bot = (position: Position, random: RandomSource) => unknown;

/** Whether `name` stands for a user's bot. A model's folder may also end in `.js`. */
export async function isModuleName(name: string): Promise<boolean> {
  if (!/\.[cm]?js$/i.test(name)) return false;
  const found = await stat(name).catch(() => {
    throw cannotLoad(name, 'there is no such file');
  });
  return !found.isDirectory();
}

export function cannotLoad(path: string, problem: string): InputError {
  return new InputError(`cannot load the bot ${path}: ${problem}`);
}

export async function importBot(path: string): Promise<Bot> {
  const { default: bot } = (await import(pathToFileURL(path).href).catch((error: unknown) => {
    throw cannotLoad(path, messageOf(error));
  })) as { default?: unknown };
  if (typeof bot === 'function') return bot as Bot;
  throw cannotLoad(
    path,
    `its default export is ${quote(bot)}, expected a function from a position to an action`,
  );
}

/** A user's bot on the caller's thread. */
export function agentOf(name: string, bot: Bot): Agent {
  return {
    name,
    act: (position, random = new Random(freshSeed())) =>
      isForced(position) ? 'take' : (bot(position, random) as Action),
  };
}
