import * as z from 'zod';
import { chooseTake, decide, type Policy } from './agent.js';
import { Game } from './game.js';
import { type Position, positionSchema } from './position.js';
import { Random, randomStateSchema } from './random.js';
import type { Rules } from './rules.js';
import type { Hidden, Table } from './table.js';

/** Who plays a game, and under which rules. */
export interface Matchup {
  readonly rules: Rules;
  /** By seat: the opponent's policy, or null where the caller moves. */
  readonly seats: readonly (Policy | null)[];
  /** Drawn with the deal when absent. */
  readonly firstPlayer?: number;
  /** 0 has the opponents play their likeliest move, and 1 has them follow their probabilities. */
  readonly temperature: number;
  readonly hidden?: Hidden;
  /** By seat: what is added to the log-odds of taking, for a policy that answers in batches. */
  readonly leans?: readonly number[];
}

/** Arranges each new game. `draw` depends on its arguments alone, so that a saved game can be arranged again. */
export interface Matchmaker {
  /** Changes when the choice of opponents does. */
  readonly round: number;
  draw(random: Random, round: number): Matchup;
  /** Told of each game as it ends. */
  ended?(matchup: Matchup, table: Table): void;
}

/**
 * Plays the forced takes and the moves of the seats that have a policy, until another seat has a real choice or the
 * game is over. It returns how many choices the policies made.
 */
export function playToNextChoice(
  game: Game,
  seats: Matchup['seats'],
  random: Random,
  temperature: number,
): number {
  const { table } = game;
  let choices = 0;
  while (!table.over) {
    if (table.forced) {
      game.move(true);
      continue;
    }
    const policy = seats[table.player];
    if (policy === null) break;
    game.move(decide(policy, table, random, temperature));
    choices++;
  }
  return choices;
}

export const episodeStateSchema = z.strictObject({
  dealRandom: randomStateSchema,
  agentRandom: randomStateSchema,
  round: z.int().min(0),
  position: positionSchema.optional(),
  moves: z.string().regex(/^[pt]*$/, 'expected only the letters p and t'),
});
export type EpisodeState = z.output<typeof episodeStateSchema>;

/**
 * One game after another from a seed, as a learner meets them: `playOn` makes the opponents' moves and all forced
 * takes, until a learner has a real choice or the game is over.
 */
export class Episode {
  readonly game: Game;
  /** Decisions with a real choice, by any seat, since the owner last cleared the count. */
  steps = 0;
  matchup: Matchup;
  private round = 0;
  private readonly dealRandom = new Random(0);
  /** `dealRandom` as it was before the present game. */
  private readonly dealStart = new Random(0);
  readonly agentRandom = new Random(0);

  constructor(private readonly matchmaker: Matchmaker) {
    this.matchup = matchmaker.draw(this.dealRandom, 0);
    this.game = new Game(this.matchup.rules);
  }

  /** The policy of the seat to move, or null for a learner. */
  get mover(): Policy | null {
    return this.matchup.seats[this.game.table.player];
  }

  seed(seed: number, index = 0): void {
    this.dealRandom.reseed(seed, 'deal', index);
    this.agentRandom.reseed(seed, 'agent', index);
  }

  /** Deals the next game. */
  deal(position?: Position, round = this.matchmaker.round): void {
    this.round = round;
    this.dealStart.copyFrom(this.dealRandom);
    this.matchup = this.matchmaker.draw(this.dealRandom, round);
    this.game.redeal(this.matchup.rules, this.dealRandom, this.matchup.firstPlayer);
    if (position) this.game.continueFrom(position);
  }

  /** Plays a choice of the seat to move. After the end of the game it does nothing. */
  move(take: boolean): void {
    if (this.game.over) return;
    this.game.move(take);
    this.steps++;
  }

  /** If it `mayWait`, it also stops at an opponent that answers in batches, and then returns true. */
  playOn(mayWait = false): boolean {
    const { game, agentRandom } = this;
    const { table } = game;
    const { seats, temperature } = this.matchup;
    while (!table.over) {
      if (table.forced) {
        game.move(true);
        continue;
      }
      const policy = seats[table.player];
      if (policy === null) return false;
      if (mayWait && policy.takeChances) return true;
      this.move(
        chooseTake(policy.takeChance(this.seenBy(table.player), agentRandom), temperature, agentRandom),
      );
    }
    this.matchmaker.ended?.(this.matchup, table);
    return false;
  }

  /** Plays for the opponent that the game waits on, given its probability of taking. */
  answer(takeChance: number): void {
    const { leans, temperature } = this.matchup;
    const lean = leans?.[this.game.table.player];
    const chance = lean ? takeChance / (takeChance + (1 - takeChance) * Math.exp(-lean)) : takeChance;
    this.move(chooseTake(chance, temperature, this.agentRandom));
  }

  seenBy(seat: number): Table {
    return this.game.table.seenBy(seat, this.matchup.hidden);
  }

  save(): EpisodeState {
    const { round, dealStart, agentRandom, game } = this;
    return {
      dealRandom: dealStart.save(),
      agentRandom: agentRandom.save(),
      round,
      moves: game.save().moves,
      ...(game.origin && { position: game.origin }),
    };
  }

  restore(state: EpisodeState): void {
    this.dealRandom.restore(state.dealRandom);
    this.agentRandom.restore(state.agentRandom);
    this.deal(state.position, state.round);
    this.game.playMoves(state.moves);
  }
}

/**
 * Asks each opponent once for all the `waiting` games that wait on it, until none waits. After an opponent's move in
 * a game, `playOn` carries that game further, and says whether it waits again.
 */
export function answerWaiting(
  episodes: readonly Episode[],
  waiting: readonly number[],
  playOn: (index: number) => boolean,
): void {
  while (waiting.length > 0) {
    const opponent = episodes[waiting[0]].mover;
    const asked = waiting.filter((index) => episodes[index].mover === opponent);
    const others = waiting.filter((index) => episodes[index].mover !== opponent);
    const tables = asked.map((index) => episodes[index].seenBy(episodes[index].game.player));
    const randoms = asked.map((index) => episodes[index].agentRandom);
    opponent?.takeChances?.(tables, randoms).forEach((chance, row) => episodes[asked[row]].answer(chance));
    waiting = others.concat(asked.filter(playOn));
  }
}
