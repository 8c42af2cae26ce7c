import * as z from 'zod';
import { InputError } from '../input/errors.js';
import { gameStateSchema, movesOf, movesSchema } from './game.js';
import { MAX_EARLIER, type Position, positionSchema } from './position.js';
import { Random, randomStateSchema } from './random.js';
import { type Matchup, Series } from './series.js';
import type { Table } from './table.js';

/** A matchup, and perhaps other players who take its seats unannounced, after so many of its games. */
export interface Draw extends Matchup {
  readonly change?: { readonly after: number; readonly to: Matchup };
}

/** Arranges each new series. `draw` depends on its arguments alone, so that a saved one can be arranged again. */
export interface Matchmaker {
  /** Changes when the choice of opponents does. */
  readonly round: number;
  draw(random: Random, round: number): Draw;
  /** Told of each game as it ends. */
  ended(matchup: Matchup, table: Table): void;
}

export const episodeStateSchema = z.strictObject({
  /** As it was before the series. */
  dealRandom: randomStateSchema,
  agentRandom: randomStateSchema,
  round: z.int().min(0),
  /** The first game's deal, if it was not drawn from `dealRandom`. */
  stacked: gameStateSchema.pick({ deck: true, firstPlayer: true }).optional(),
  /** Where the first game began. */
  position: positionSchema.optional(),
  /** The moves of the games of the series that came before the present one. */
  finished: z.array(movesSchema).max(MAX_EARLIER).optional(),
  moves: movesSchema,
});
export type EpisodeState = z.output<typeof episodeStateSchema>;

/** One series after another from a seed, as a learner meets them, a game at a time. */
export class Episode extends Series {
  private round = 0;
  private change: Draw['change'] = undefined;
  private stacked: EpisodeState['stacked'] = undefined;
  private readonly dealRandom = new Random(0);
  private readonly dealStart = new Random(0);
  /** Where the first game began, if not at its start, and its moves from there once it is over. */
  private opening: { readonly position: Position; moves?: string } | undefined = undefined;

  constructor(private readonly matchmaker: Matchmaker) {
    super(matchmaker.draw(new Random(0), 0).rules);
  }

  /** Restarts the stream, so the next game begins a series. */
  seed(seed: number, index = 0): void {
    this.dealRandom.reseed(seed, 'deal', index);
    this.agentRandom.reseed(seed, 'agent', index);
    this.dealt = 0;
  }

  /** Deals the next game. It begins a new series if it starts at a `position`, or if the present game is unfinished. */
  next(position?: Position, round = this.matchmaker.round): void {
    const { game, dealRandom, change, opening } = this;
    if (position || this.dealt === 0 || this.isLastGame || !game.over) {
      this.round = round;
      this.dealStart.copyFrom(dealRandom);
      const draw = this.matchmaker.draw(dealRandom, round);
      this.change = draw.change;
      this.stacked = undefined;
      this.opening = position && { position: structuredClone(position) };
      this.begin(draw, dealRandom);
    } else {
      if (opening) opening.moves ??= game.moves();
      if (this.dealt === change?.after) this.seat(change.to, dealRandom);
    }
    this.deal(dealRandom, position);
  }

  override playOn(mayWait = false): boolean {
    const waits = super.playOn(mayWait);
    if (this.game.over) this.matchmaker.ended(this.matchup, this.game.table);
    return waits;
  }

  save(): EpisodeState {
    const { round, dealStart, agentRandom, game, stacked, opening, dealt } = this;
    const first = opening?.moves === undefined ? [] : [opening.moves];
    const { earlier } = game.table;
    const finished = [...first, ...earlier.slice(earlier.length - (dealt - 1 - first.length)).map(movesOf)];
    return {
      dealRandom: dealStart.save(),
      agentRandom: agentRandom.save(),
      round,
      ...(stacked && { stacked }),
      ...(opening && { position: structuredClone(opening.position) }),
      ...(finished.length > 0 && { finished }),
      moves: game.moves(),
    };
  }

  restore({ dealRandom, agentRandom, round, stacked, position, finished = [], moves }: EpisodeState): void {
    this.dealRandom.restore(dealRandom);
    this.agentRandom.restore(agentRandom);
    this.dealt = 0;
    this.next(position, round);
    if (stacked) {
      this.stacked = stacked;
      this.dealRandom.restore(dealRandom);
      this.game.stack(stacked.deck, stacked.firstPlayer);
      if (position) this.game.continueFrom(position);
    }
    for (const earlier of finished) {
      this.game.playMoves(earlier);
      if (!this.game.over || this.isLastGame)
        throw new InputError("the state's finished games are not those of one series");
      this.next();
    }
    this.game.playMoves(moves);
  }
}
