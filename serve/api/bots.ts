// How requests share a user's bot.
import type { ServerResponse } from 'node:http';
import { isForced } from '../../agents/external/outside.js';
import { type Action, actionOf } from '../../env/action.js';
import { askAgent, type Decision } from '../../env/agent.js';
import { type Position, positionOf } from '../../env/position.js';
import { Random } from '../../env/random.js';
import type { ReadPosition } from '../../env/read-position.js';
import type { Table } from '../../env/table.js';
import { quote } from '../../input/errors.js';
import { Problem } from '../http/problem.js';
import type { Bot } from './pool.js';
import type { ServedAgent, ServedBot } from './registry.js';

/** How long a bot may think for one analysis. */
const BUDGET_MS = 10_000;
/** How far it may fall behind the pace that would fit, since a machine can stall. */
const SLACK_MS = 750;
/** About how many moves an analysis asks for: so many, and more for each card that is to come. */
const MOVES = { least: 1000, perCard: 500 };

const lastTurns = new WeakMap<ServedAgent, Promise<unknown>>();

/** A purse that was sent as null stays so, except the mover's own where it could be counted. */
export function shownToBot({ table, warnings }: ReadPosition, sent: unknown): Position {
  const position = positionOf(table);
  (sent as Position).chips.forEach((purse, seat) => {
    if (purse === null && (seat !== table.player || warnings.length > 0)) position.chips[seat] = null;
  });
  return position;
}

/** A user's bot, in its process or as an object. Position i is decided under `seed` + i. */
async function actionsOf(
  { agent, policy }: ServedAgent,
  positions: Position[],
  seed: number,
): Promise<Action[]> {
  if (!policy)
    return agent.actBatch(
      positions,
      positions.map((_, index) => seed + index),
    );
  return positions.map((position, index) =>
    actionOf(
      isForced(position) ||
        askAgent(agent, () => structuredClone(position), new Random(seed + index, 'agent')),
    ),
  );
}

/** Requests take turns at a bot, and one whose client has left gives up its turn. */
function inTurn<Result>(
  bot: ServedAgent,
  client: ServerResponse,
  ask: () => Promise<Result>,
): Promise<Result> {
  const turn = Promise.allSettled([lastTurns.get(bot)]).then(() => {
    if (client.closed) throw new Problem('unavailable', 'the client left before its turn');
    return ask();
  });
  lastTurns.set(bot, turn);
  // A listener keeps Node from ending the silent connection. The bot has its own time limit.
  const keepOpen = (): void => {};
  client.on('timeout', keepOpen);
  return turn.finally(() => client.off('timeout', keepOpen));
}

export async function askBot(
  bot: ServedAgent,
  slice: Position[],
  seed: number,
  client: ServerResponse,
): Promise<Decision[]> {
  const actions = await inTurn(bot, client, () => actionsOf(bot, slice, seed));
  return actions.map((action) => ({
    action,
    probabilities: { take: Number(action === 'take'), pass: Number(action === 'pass') },
  }));
}

/** A bot as the coach of one analysis of `table`. It is refused as soon as its pace shows that it is too slow. */
export function asCoach(bot: ServedBot, table: Table, client: ServerResponse): Bot {
  const { name } = bot.agent;
  const expected = MOVES.least + MOVES.perCard * table.cardsLeft;
  let [moves, ms] = [0, 0];
  const timed = async (positions: Position[], seeds?: number[]): Promise<Action[]> => {
    const start = performance.now();
    const actions = await bot.agent.actBatch(positions, seeds);
    // The first move may have waited for the program to start.
    if (moves > 0) ms += performance.now() - start;
    moves += actions.length;
    if (ms <= SLACK_MS + BUDGET_MS * Math.min(1, moves / expected)) return actions;
    throw new Problem(
      'over_budget',
      `agent ${quote(name)} takes ${(ms / (moves - 1)).toFixed(1)} ms a move, and this analysis needs about ${Math.max(moves, expected)} moves in ${BUDGET_MS / 1000} seconds: name a faster agent`,
    );
  };
  return {
    name,
    async actBatch(positions, seeds) {
      const actions: Action[] = [];
      for (let from = 0; from < positions.length; from = actions.length) {
        // Few at first, until its pace is known.
        const to = from + Math.max(1, moves >> 1);
        actions.push(
          ...(await inTurn(bot, client, () => timed(positions.slice(from, to), seeds?.slice(from, to)))),
        );
      }
      return actions;
    },
  };
}
