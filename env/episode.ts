import { z } from 'zod';
import { decide, type Policy } from './agent.js';
import { Game } from './game.js';
import { Random, randomStateSchema } from './random.js';
import type { Rules } from './rules.js';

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
  draw(random: Random, round: number): Matchup;
}

export const episodeStateSchema = z.strictObject({
  dealRandom: randomStateSchema,
  agentRandom: randomStateSchema,
  round: z.int().min(0),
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

  /** Starts the next game. It may end before a learner has a choice. */
  start(): void {
    this.deal(this.matchmaker.round);
    this.advance();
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
    return { dealRandom: dealStart.save(), agentRandom: agentRandom.save(), round, moves: game.save().moves };
  }

  restore(state: EpisodeState): void {
    this.dealRandom.restore(state.dealRandom);
    this.agentRandom.restore(state.agentRandom);
    this.deal(state.round);
    for (const move of state.moves) this.game.play(move === 't' ? 'take' : 'pass');
  }

  private deal(round: number): void {
    this.round = round;
    this.dealStart.copyFrom(this.dealRandom);
    this.matchup = this.matchmaker.draw(this.dealRandom, round);
    this.game.redeal(this.matchup.rules, this.dealRandom, this.matchup.firstPlayer);
    this.game.table.hasHistory = this.matchup.history;
  }

  private advance(): void {
    const { game, agentRandom } = this;
    const { table } = game;
    const { seats, temperature } = this.matchup;
    while (!table.over) {
      if (table.forced) {
        game.move(true);
        continue;
      }
      const opponent = seats[table.player];
      if (opponent === null) return;
      game.move(decide(opponent, table, agentRandom, temperature));
      this.steps++;
    }
  }
}
