// Where an agent loses. Each move in which it parts from the adviser costs the gap between the two moves' win shares,
// with the adviser playing on. Over a game, those gaps add up to how much more the adviser would have won.
import { setImmediate } from 'node:timers/promises';
import { judge, knownOpponent } from '../agents/advice/analysis.js';
import { playoutValues } from '../agents/advice/playouts.js';
import { standIn } from '../agents/advice/stand-ins.js';
import { strongestAgent } from '../agents/external/load.js';
import type { Action } from '../env/action.js';
import { type Agent, decide, type Policy, type PolicyAgent, Rule } from '../env/agent.js';
import type { Position } from '../env/position.js';
import { Random } from '../env/random.js';
import { readPosition } from '../env/read-position.js';
import type { Table } from '../env/table.js';
import { gamesInDeal, type Match, MatchSeries, seatsHeld } from './match.js';
import type { GameRecord } from './records/format.js';
import { type Interval, meanInterval } from './statistics.js';

/** A kind of decision in which the agent parts from the adviser. */
export interface Habit {
  /** As in `passes at a price of 8 to 15, with 1 to 4 chips`. A price is the points added, less the tokens. */
  description: string;
  /** The agent's move. */
  action: Action;
  /** How often in a game the adviser would have made the other move. */
  perGame: number;
  /** The win share that those moves cost in a game, from 0 to 1. */
  cost: number;
  /** The 95% interval of `cost`. */
  interval: Interval;
  /** An example, for `analyze`. */
  position: Position;
}

/** The agent's costliest kinds of decision, against all the opponents together. */
export interface Explanation {
  adviser: string;
  /** The games that were reviewed. */
  games: number;
  /** The costliest first. */
  habits: Habit[];
}

/** The games to review, shared among the matches. */
const GAMES = 1500;
/** Many positions with few playouts each measure a kind better than the reverse. */
const POSITIONS = 1200;
const MIN_POSITIONS = 10;
const PLAYOUTS = 12;
const MAX_HABITS = 5;
/** The costliest-looking positions of a kind, which get a full analysis to find its example. */
const CANDIDATES = 4;

/** A move of the agent's that the adviser would not have made. */
interface Deviation {
  readonly table: Table;
  readonly position: Position;
  readonly action: Action;
  /** Who plays on in each seat. */
  readonly seats: readonly Policy[];
}

function describePrice(price: number): string {
  if (price <= 0) return '0 or less';
  if (price <= 7) return '1 to 7';
  return price <= 15 ? '8 to 15' : '16 or more';
}

function describeMoment({ cardsLeft, chips, player }: Table): string {
  if (cardsLeft < 2) return 'on the last two cards';
  if (chips[player] <= 4) return 'with 1 to 4 chips';
  return chips[player] <= 10 ? 'with 5 to 10 chips' : 'with 11 chips or more';
}

function kindOf(table: Table, take: boolean): string {
  return `${take ? 'takes' : 'passes'} at a price of ${describePrice(table.price())}, ${describeMoment(table)}`;
}

function costOf({ table, action, seats }: Deviation, seed: number): number {
  const { take, pass } = playoutValues(table, seats, { seed, playouts: PLAYOUTS });
  const gainByTaking = take[table.player] - (pass ?? take)[table.player];
  return action === 'take' ? -gainByTaking : gainByTaking;
}

/** Reviews the games of an evaluation as they come, and then weighs what it found. */
export class Explainer {
  private readonly kinds = new Map<string, Deviation[]>();
  private readonly random = new Random(0);
  private games = 0;
  private seatsPlayed = 0;

  private constructor(
    private readonly adviser: PolicyAgent,
    private readonly agents: readonly (Agent | undefined)[],
    private readonly deals: number,
  ) {}

  static async start(matches: readonly Match[], agents: Explainer['agents']): Promise<Explainer> {
    const [match] = matches;
    const adviser = await strongestAgent(match.rules);
    const reviewed = match.totals ? match.rules.players : gamesInDeal(match);
    return new Explainer(adviser, agents, Math.ceil(GAMES / matches.length / reviewed));
  }

  /** Takes whole deals, by lone seat and then by game. Under totals, only the last game has a win at stake. */
  review(match: Match, records: readonly GameRecord[]): void {
    const played = new MatchSeries(match, this.agents);
    records.forEach(({ deal, game }, index) => {
      if (deal >= this.deals) return;
      if (index % match.series === 0) played.start(deal, (index / match.series) % game.players);
      if (match.totals && !played.isLastGame) played.game.playMoves(game.moves);
      else this.reviewGame(played, game.moves);
      played.endGame();
    });
  }

  async explain(): Promise<Explanation> {
    const total = [...this.kinds.values()].reduce((sum, { length }) => sum + length, 0);
    const weighed = [];
    for (const [description, all] of this.kinds) {
      const count = Math.min(
        all.length,
        Math.max(MIN_POSITIONS, Math.round((POSITIONS * all.length) / total)),
      );
      // One case cannot tell a habit from luck.
      if (count < 2) continue;
      const sample = Array.from({ length: count }, (_, index) => {
        const deviation = all[Math.floor((index * all.length) / count)];
        return { deviation, cost: costOf(deviation, this.random.below(2 ** 31)) };
      });
      const { mean, interval } = meanInterval(sample.map(({ cost }) => cost));
      const perGame = all.length / this.seatsPlayed;
      const scaled: Interval = [perGame * interval[0], perGame * interval[1]];
      if (mean > 0) weighed.push({ description, perGame, cost: perGame * mean, interval: scaled, sample });
      await setImmediate();
    }
    const habits = weighed
      .sort((a, b) => b.cost - a.cost)
      .slice(0, MAX_HABITS)
      .map(({ sample, ...habit }): Habit => {
        const costliest = sample.sort((a, b) => b.cost - a.cost).slice(0, CANDIDATES);
        const { action, position } = this.exampleAmong(costliest.map(({ deviation }) => deviation));
        return { ...habit, action, position };
      });
    return { adviser: this.adviser.name, games: this.games, habits };
  }

  private reviewGame(played: MatchSeries, moves: string): void {
    const { game, match } = played;
    const { table } = game;
    this.games++;
    this.seatsPlayed += seatsHeld(match);
    const seats = played.entrants.map((place, seat): Policy => {
      const known = played.isAgentSeat(seat) ? null : knownOpponent(this.agents[place], table.rules);
      const policy = standIn((known ?? this.adviser).policy);
      if (!match.hiddenChips) return policy;
      return new Rule((open, random) => policy.takeChance(open.seenBy(seat, 'chips'), random));
    });
    game.playMoves(moves, (action) => {
      const take = action === 'take';
      if (!played.isAgentSeat(table.player) || take === decide(seats[table.player], table, this.random))
        return;
      const kind = kindOf(table, take);
      const deviations = this.kinds.get(kind) ?? [];
      deviations.push({ table: table.clone(), position: played.position(), action, seats });
      this.kinds.set(kind, deviations);
    });
  }

  /** One that `analyze`, which knows nothing of the opponents, also calls a mistake: a clear one if there is any. */
  private exampleAmong(candidates: readonly Deviation[]): Deviation {
    let closeCall: Deviation | undefined;
    for (const candidate of candidates) {
      const { table } = readPosition(candidate.position);
      const { action, close } = judge(table, { agent: this.adviser });
      if (action === candidate.action) continue;
      if (!close) return candidate;
      closeCall ??= candidate;
    }
    return closeCall ?? candidates[0];
  }
}
