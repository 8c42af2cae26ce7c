import { z } from 'zod';
import { decide, type Policy } from './agent.js';
import { Game } from './game.js';
import { type Position, positionSchema } from './position.js';
import { Random, randomStateSchema } from './random.js';
import type { Rules } from './rules.js';
import type { Table } from './table.js';

/** Who plays a game, and under which rules. */
export interface Matchup {
  readonly rules: Rules;
  /** By seat: the opponent's policy, or null where the caller moves. */
  readonly seats: readonly (Policy | null)[];
  /** Drawn with the deal when absent. */
  readonly firstPlayer?: number;
  /** 0 has the opponents play their likeliest move, and 1 has them follow their probabilities. */
  readonly temperature: number;
  /** Whether the players are shown the history. */
  readonly history: boolean;
}

/** Arranges each new game. `draw` depends on its arguments alone, so that a saved game can be arranged again. */
export interface Matchmaker {
  /** Changes when the choice of opponents does. */
  readonly round: number;
  /** Whether a game that ends before a learner has a choice gives way to the next at once. */
  readonly skipsUnplayed?: boolean;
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
 * One game after another from a seed, as a learner meets them: the opponents' moves and all forced takes
 * happen by themselves. So between calls, either a learner has a real choice or the game is over.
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
  private readonly agentRandom = new Random(0);

  constructor(private readonly matchmaker: Matchmaker) {
    this.matchup = matchmaker.draw(this.dealRandom, 0);
    this.game = new Game(this.matchup.rules);
  }

  seed(seed: number, index = 0): void {
    this.dealRandom.reseed(seed, 'deal', index);
    this.agentRandom.reseed(seed, 'agent', index);
  }

  /** Starts the next game. It may end before a learner has a choice, unless the matchmaker skips such games. */
  start(position?: Position): void {
    do {
      this.deal(this.matchmaker.round, position);
      this.advance();
    } while (this.game.over && this.matchmaker.skipsUnplayed);
  }

  /** Plays the learner's move, and on to the next choice. After the end of the game it does nothing. */
  step(take: boolean): void {
    if (this.game.over) return;
    this.game.move(take);
    this.steps++;
    this.advance();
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
    this.deal(state.round, state.position);
    for (const move of state.moves) this.game.play(move === 't' ? 'take' : 'pass');
  }

  private deal(round: number, position?: Position): void {
    this.round = round;
    this.dealStart.copyFrom(this.dealRandom);
    this.matchup = this.matchmaker.draw(this.dealRandom, round);
    this.game.redeal(this.matchup.rules, this.dealRandom, this.matchup.firstPlayer);
    this.game.table.hasHistory = this.matchup.history;
    if (position) this.game.continueFrom(position);
  }

  private advance(): void {
    const { seats, temperature } = this.matchup;
    this.steps += playToNextChoice(this.game, seats, this.agentRandom, temperature);
    if (this.game.over) this.matchmaker.ended?.(this.matchup, this.game.table);
  }
}
