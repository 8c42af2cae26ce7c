// A JavaScript file where moves are needed at once. A process of its own would make training with it some 15 times
// slower, so it runs on the caller's thread, under guards.
import { createContext, Script } from 'node:vm';
import { type Agent, AgentError } from '../../env/agent.js';
import { codeOf } from '../../input/errors.js';
import type { ModuleSpec } from '../spec.js';
import { guarded } from './guards.js';
import { agentOf, type Bot, importBot } from './module.js';
import { DEFAULT_TIMEOUT, timedOut } from './outside.js';
import { ProcessAgent } from './process-agent.js';

/** Timing a move costs far more than most moves do, so only this many are timed. */
const TIMED_MOVES = 1000;
/** A little late, so that a program that the bot waits for is stopped first. */
const LIMIT_MS = 1000 * (DEFAULT_TIMEOUT + 1);

/** The files whose import has been tried, by path. */
const tried = new Set<string>();

/** `bot` with a time limit on its first moves. Only `vm` can stop a loop on the thread that runs it. */
function timed(name: string, bot: Bot): Bot {
  const script = new Script('move()');
  const context = createContext();
  let moves = 0;
  return (position, random) => {
    if (moves >= TIMED_MOVES) return bot(position, random);
    context.move = (): unknown => bot(position, random);
    try {
      const answer: unknown = script.runInContext(context, { timeout: LIMIT_MS });
      moves++;
      return answer;
    } catch (error) {
      if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      throw new AgentError(name, timedOut(DEFAULT_TIMEOUT), position);
    }
  };
}

export async function startGuardedModule(spec: ModuleSpec): Promise<Agent> {
  const { name, path } = spec;
  // An import cannot be stopped, so it is first tried in a process that can.
  if (!tried.has(path)) await (await ProcessAgent.start(spec, { timeout: DEFAULT_TIMEOUT, seed: 0 })).close();
  tried.add(path);
  const bot = timed(name, await guarded(() => importBot(path)));
  return agentOf(name, (position, random) => guarded(() => bot(position, random)));
}
