import * as z from 'zod';
import { InputError, quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { type Action, ACTIONS } from '../action.js';
import { Game, type GameState, gameStateSchema, readStart } from '../game.js';
import { type Position, positionSchema } from '../position.js';
import { freshSeed, Random, type RandomState, randomStateSchema } from '../random.js';
import { isSameRules, type Rules } from '../rules.js';
import {
  createObserver,
  type Observation,
  type ObservationChoice,
  type ObservationSpace,
  type Observer,
} from './observation.js';
import {
  type EnvOptions,
  envOptionsSchema,
  type ResetOptions,
  resetOptionsSchema,
  rulesOf,
} from './options.js';
import {
  checkOpen,
  checkPlaying,
  checkStarted,
  type Phase,
  checkSameTable,
  type StateHeader,
  stateHeader,
  stateHeaderSchema,
} from './lifecycle.js';
import { renderTable } from './render.js';
import { outcomeOf, RewardTracker } from './reward-tracker.js';
import type { Info } from './single-env.js';
import { Discrete } from './spaces.js';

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
export interface MultiAgentEnvState extends StateHeader {
  game: GameState;
  /** Where the game's moves start, if `reset` was given a position. */
  position?: Position;
  dealRandom: RandomState;
}

const stateSchema = stateHeaderSchema.extend({
  game: gameStateSchema,
  position: positionSchema.optional(),
  dealRandom: randomStateSchema,
});

/** The game turn by turn. The caller makes every move of every seat, forced takes included. */
export class MultiAgentEnv<Name extends ObservationChoice = 'planes'> {
  readonly players: number;
  /** 0 passes and 1 takes. Give `sample` the action mask. */
  readonly actionSpace = new Discrete(ACTIONS.length);
  readonly observationSpace: ObservationSpace<Name>;
  private readonly options: z.output<typeof envOptionsSchema>;
  private readonly rules: Rules;
  private readonly header: StateHeader;
  private readonly observer: Observer<Name>;
  private readonly tracker: RewardTracker;
  private readonly dealRandom = new Random(freshSeed(), 'deal');
  private game: Game;
  private phase: Phase = 'new';

  constructor(options: EnvOptions<Name> = {}) {
    this.options = validate(envOptionsSchema, options, 'options');
    const { players, observation, hiddenChips, reward, firstPlayer } = this.options;
    this.players = players;
    this.rules = rulesOf(this.options);
    this.header = stateHeader(this.rules, firstPlayer);
    this.observer = createObserver(observation, this.rules, hiddenChips);
    this.observationSpace = this.observer.space;
    this.tracker = new RewardTracker(reward);
    this.game = new Game(this.rules);
  }

  /** Deals a game. */
  reset(options: ResetOptions = {}): Turn<Observation<Name>> {
    checkOpen(this.phase, 'reset');
    const { seed, position } = validate(resetOptionsSchema, options, 'options');
    if (position) readStart(position, this.rules, 'options.position');
    if (seed !== undefined) this.dealRandom.reseed(seed, 'deal');
    this.game.redeal(this.rules, this.dealRandom, this.options.firstPlayer);
    if (position) this.game.continueFrom(position);
    this.phase = 'playing';
    return this.turn();
  }

  /** Plays one move for the seat to move. An illegal move throws and changes nothing. */
  step(action: number | Action): TurnResult<Observation<Name>> {
    checkPlaying(this.phase);
    const { table } = this.game;
    this.tracker.mark(table);
    this.game.play(action);
    this.phase = 'failed';
    const rewards = Array.from({ length: this.players }, (_, seat) => this.tracker.pay(table, seat));
    this.phase = table.over ? 'ended' : 'playing';
    return { ...this.turn(), rewards, terminated: table.over, truncated: false };
  }

  /** The view of any seat, in turn or not. */
  observe(seat: number): SeatView<Observation<Name>> {
    checkStarted(this.phase, 'observe');
    if (!Number.isInteger(seat) || seat < 0 || seat >= this.players)
      throw new InputError(`seat is ${quote(seat)}, expected a seat from 0 to ${this.players - 1}`);
    const { table } = this.game;
    const toMove = !table.over && seat === table.player;
    return {
      observation: this.observer.observe(table, seat),
      actionMask: [+(toMove && !table.forced), +toMove],
    };
  }

  /** The table as text. With hidden chips, it shows only the purse of the seat to move. */
  render(): string {
    checkStarted(this.phase, 'render');
    return renderTable(this.game.table, this.options.hiddenChips ? this.game.player : undefined);
  }

  /** The game and the generator of the deals, as data that survives JSON. */
  save(): MultiAgentEnvState {
    checkStarted(this.phase, 'save');
    const { game } = this;
    const origin = game.origin && { position: structuredClone(game.origin) };
    return { ...this.header, game: game.save(), ...origin, dealRandom: this.dealRandom.save() };
  }

  /** Goes on from a state saved at the same table. A bad state throws and changes nothing. */
  restore(state: MultiAgentEnvState): Turn<Observation<Name>> {
    checkOpen(this.phase, 'restore');
    const saved = validate(stateSchema, state, 'state');
    checkSameTable(saved, this.header);
    const game = Game.restore({ ...saved.game, moves: '' });
    if (!isSameRules(game.table.rules, this.rules))
      throw new InputError('state.game has other players or rules than the state itself');
    if (saved.position) game.continueFrom(saved.position);
    game.playMoves(saved.game.moves);
    this.game = game;
    this.dealRandom.restore(saved.dealRandom);
    this.phase = game.over ? 'ended' : 'playing';
    return this.turn();
  }

  /** An independent environment with the same future. It has spaces of its own. */
  clone(): MultiAgentEnv<Name> {
    checkStarted(this.phase, 'clone');
    const copy = new MultiAgentEnv(this.options as EnvOptions<Name>);
    copy.game = this.game.clone();
    copy.dealRandom.copyFrom(this.dealRandom);
    copy.phase = this.phase;
    return copy;
  }

  /** Ends the environment's life. Closing twice is harmless. */
  close(): void {
    this.phase = 'closed';
  }

  private turn(): Turn<Observation<Name>> {
    const { table } = this.game;
    return { player: table.player, ...this.observe(table.player), info: table.over ? outcomeOf(table) : {} };
  }
}
