import { InputError, quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import type { Action } from '../action.js';
import { gameStateSchema } from '../game.js';
import { positionSchema } from '../position.js';
import { randomStateSchema } from '../random.js';
import type { Observation, ObservationChoice } from './observation.js';
import { type Info, OneTableEnv, type OneTableState } from './one-table.js';
import { type EnvOptions, envOptionsSchema } from './options.js';
import { stateHeaderSchema } from './state.js';

/** What one seat sees. */
export interface SeatView<Value> {
  observation: Value;
  /** Whether the seat may now pass, and whether it may take. Both are 0 out of turn. */
  actionMask: [pass: number, take: number];
}

/** The seat to move, and its view. */
export interface Turn<Value> extends SeatView<Value> {
  player: number;
  info: Info;
}

/** What came of a move, and the next turn. */
export interface TurnResult<Value> extends Turn<Value> {
  /** By seat. */
  rewards: number[];
  terminated: boolean;
  truncated: boolean;
}

/** A `MultiAgentEnv` as plain data. It gives away the deck. */
export type MultiAgentEnvState = OneTableState;

const firstStateSchema = stateHeaderSchema.extend({
  game: gameStateSchema,
  position: positionSchema.optional(),
  dealRandom: randomStateSchema,
});

/** Version 1 holds the deck itself, and the generator as it was after the deal. */
function migrate(state: unknown): OneTableState {
  const { game, position, dealRandom, ...header } = validate(firstStateSchema, state, 'state');
  const { deck, firstPlayer, moves } = game;
  const taken = (position?.hands.flat().length ?? 0) + moves.replaceAll('p', '').length;
  return {
    ...header,
    episode: {
      dealRandom,
      agentRandom: dealRandom,
      round: 0,
      stacked: { deck, firstPlayer },
      position,
      moves,
    },
    terminated: taken === deck.length,
  };
}

/** The game turn by turn. The caller makes every move of every seat, forced takes included. */
export class MultiAgentEnv<Name extends ObservationChoice = 'planes'> extends OneTableEnv<
  Name,
  Turn<Observation<Name>>
> {
  readonly players: number;

  constructor(options: EnvOptions<Name> = {}) {
    super({ ...validate(envOptionsSchema, options, 'options'), selfPlay: true });
    this.players = this.rules.players;
  }

  /** Plays one move for the seat to move. An illegal move throws and changes nothing. */
  step(action: number | Action): TurnResult<Observation<Name>> {
    this.check('playing', 'step');
    const { game } = this.episode;
    const { table } = game;
    this.tracker.mark(table);
    game.play(action);
    this.phase = 'failed';
    const rewards: number[] = [];
    for (let seat = 0; seat < this.players; seat++) rewards.push(this.tracker.pay(table, seat));
    this.phase = table.over ? 'ended' : 'playing';
    const { player, observation, actionMask, info } = this.view();
    return { player, observation, actionMask, info, rewards, terminated: table.over, truncated: false };
  }

  /** The view of any seat, in turn or not. */
  observe(seat: number): SeatView<Observation<Name>> {
    this.check('started', 'observe');
    if (!Number.isInteger(seat) || seat < 0 || seat >= this.players)
      throw new InputError(`seat is ${quote(seat)}, expected a seat from 0 to ${this.players - 1}`);
    const { table } = this.episode.game;
    const toMove = !table.over && seat === table.player;
    return {
      observation: this.observer.observe(table, seat),
      actionMask: [+(toMove && !table.forced), +toMove],
    };
  }

  override restore(state: MultiAgentEnvState): Turn<Observation<Name>> {
    return super.restore(state?.formatVersion === 1 ? migrate(state) : state);
  }

  /** An independent environment with the same future. It has spaces of its own. */
  clone(): MultiAgentEnv<Name> {
    const { selfPlay: _, ...options } = this.settings;
    return this.copyTo(new MultiAgentEnv(options as EnvOptions<Name>));
  }

  /** @internal */
  protected get viewer(): number {
    return this.episode.game.player;
  }

  /** @internal */
  protected playOn(): void {}

  /** @internal */
  protected vet(): void {}

  /** @internal */
  protected view(): Turn<Observation<Name>> {
    const { observation, actionMask } = this.observe(this.viewer);
    return { player: this.viewer, observation, actionMask, info: this.info };
  }
}
