import { InputError, quote } from '../../input/errors.js';
import { type Position, positionOf } from '../position.js';
import { MAX_PLAYERS } from '../rules.js';
import type { Table } from '../table.js';

/** How far a seat's score lies below the mean of the others' scores. */
export function margin(table: Table, seat: number): number {
  let others = 0;
  for (let other = 0; other < table.players; other++) if (other !== seat) others += table.score(other);
  return others / (table.players - 1) - table.score(seat);
}

/** What a finished game is worth to a seat, by the reward's name. */
export const OUTCOMES = {
  win: (table: Table, seat: number): number => table.winShare(seat),
  score: (table: Table, seat: number): number => 0 - table.score(seat),
  margin,
} as const;

export const REWARD_NAMES = ['win', 'score', 'margin', 'scoreChange'] as const;

/** `scoreChange` pays at every step, and the others at the end of the game. More is always better. */
export type RewardName = (typeof REWARD_NAMES)[number];

/** How a game stands, by seat. */
export interface Outcome {
  scores: number[];
  winShares: number[];
}

/** The game after a step, with nothing hidden but the deck. */
export interface RewardContext extends Outcome {
  /** The seat to reward. */
  seat: number;
  position: Position;
  terminated: boolean;
  /** How far the seat's score fell in this step. */
  scoreChange: number;
}

/** A reward of your own. It is called after every step, for each seat that the caller plays. */
export type RewardFunction = (context: RewardContext) => number;

export function outcomeOf(table: Table): Outcome {
  const winShares = table.winShares();
  return { scores: winShares.map((_, seat) => table.score(seat)), winShares };
}

/** Works out the rewards of one game's steps. */
export class RewardTracker {
  /** Whether a step that does not end the game can pay anything. */
  readonly dense: boolean;
  private readonly scoresBefore = new Int16Array(MAX_PLAYERS);

  constructor(private readonly reward: RewardName | RewardFunction) {
    this.dense = typeof reward === 'function' || reward === 'scoreChange';
  }

  /** Notes the scores before a step. */
  mark(table: Table): void {
    if (!this.dense) return;
    for (let seat = 0; seat < table.players; seat++) this.scoresBefore[seat] = table.score(seat);
  }

  /** What the step since `mark` is worth to `seat`. */
  pay(table: Table, seat: number): number {
    const { reward } = this;
    const scoreChange = this.scoresBefore[seat] - table.score(seat);
    if (reward === 'scoreChange') return scoreChange;
    if (typeof reward === 'string') return table.over ? OUTCOMES[reward](table, seat) : 0;
    const position = positionOf(table);
    const paid = reward({ seat, position, terminated: table.over, scoreChange, ...outcomeOf(table) });
    if (Number.isFinite(paid)) return paid;
    throw new InputError(`the reward function returned ${quote(paid)}, expected a finite number`);
  }
}
