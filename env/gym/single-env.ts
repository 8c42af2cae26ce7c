import * as z from 'zod';
import { InputError } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { type Action, ACTIONS, isTake } from '../action.js';
import { Episode, episodeStateSchema, type Matchmaker } from '../episode.js';
import { readStart } from '../game.js';
import { freshSeed } from '../random.js';
import {
  createObserver,
  type Observation,
  type ObservationChoice,
  type ObservationSpace,
  type Observer,
} from './observation.js';
import {
  LEARNER,
  matchmakerOf,
  type NoThanksEnvOptions,
  type ResetOptions,
  resetOptionsSchema,
  rulesOf,
  singleOptionsSchema,
} from './options.js';
import {
  checkOpen,
  checkPlaying,
  checkStarted,
  type Phase,
  checkSameTable,
  restoredEpisode,
  type StateHeader,
  stateHeader,
  stateHeaderSchema,
} from './lifecycle.js';
import { renderTable } from './render.js';
import { type Outcome, outcomeOf, RewardTracker } from './reward-tracker.js';
import { Discrete } from './spaces.js';

/** Empty until the step that ends the game, which gives every seat's score and win share. */
export type Info = Partial<Outcome>;

/** What the learner sees at the start of a game. */
export interface ResetResult<Value> {
  observation: Value;
  info: Info;
}

/** What came of a step. */
export interface StepResult<Value> extends ResetResult<Value> {
  reward: number;
  /** The game is over. */
  terminated: boolean;
  /** A cut from outside. Every game ends by itself, so only a wrapper of yours sets it. */
  truncated: boolean;
}

const stateSchema = stateHeaderSchema.extend({ episode: episodeStateSchema, terminated: z.boolean() });

/** A `NoThanksEnv` as plain data. It gives away the deck. */
export type NoThanksEnvState = z.output<typeof stateSchema>;

/**
 * One learner, in seat 0, against in-process opponents, under Gymnasium's contract. The opponents' moves and all
 * forced takes happen inside `reset` and `step`, so both actions are always legal.
 */
export class NoThanksEnv<Name extends ObservationChoice = 'planes'> {
  /** 0 passes and 1 takes. */
  readonly actionSpace = new Discrete(ACTIONS.length);
  readonly observationSpace: ObservationSpace<Name>;
  private readonly options: z.output<typeof singleOptionsSchema>;
  private readonly header: StateHeader;
  private readonly matchmaker: Matchmaker;
  private readonly observer: Observer<Name>;
  private readonly tracker: RewardTracker;
  private episode: Episode;
  private phase: Phase = 'new';

  constructor(options: NoThanksEnvOptions<Name> = {}) {
    this.options = validate(singleOptionsSchema, options, 'options');
    const { observation, hiddenChips, reward, firstPlayer } = this.options;
    const rules = rulesOf(this.options);
    this.header = stateHeader(rules, firstPlayer);
    this.matchmaker = matchmakerOf(rules, this.options);
    this.observer = createObserver(observation, rules, hiddenChips);
    this.observationSpace = this.observer.space;
    this.tracker = new RewardTracker(reward);
    this.episode = new Episode(this.matchmaker);
    this.episode.seed(freshSeed());
  }

  /** Deals a game. If it ends before the learner has a turn, the first step reports that, with the reward. */
  reset(options: ResetOptions = {}): ResetResult<Observation<Name>> {
    checkOpen(this.phase, 'reset');
    const { seed, position } = validate(resetOptionsSchema, options, 'options');
    if (position) readStart(position, this.episode.matchup.rules, 'options.position');
    if (seed !== undefined) this.episode.seed(seed);
    this.phase = 'failed';
    this.episode.deal(position);
    this.episode.playOn();
    this.phase = 'playing';
    return this.view();
  }

  /** Plays a move, given by number or by name, and on to the learner's next choice. */
  step(action: number | Action): StepResult<Observation<Name>> {
    checkPlaying(this.phase);
    const take = isTake(action);
    const { table } = this.episode.game;
    this.phase = 'failed';
    this.tracker.mark(table);
    this.episode.move(take);
    this.episode.playOn();
    const reward = this.tracker.pay(table, LEARNER);
    this.phase = table.over ? 'ended' : 'playing';
    const { observation, info } = this.view();
    return { observation, reward, terminated: table.over, truncated: false, info };
  }

  /** The table as text. */
  render(): string {
    checkStarted(this.phase, 'render');
    return renderTable(this.episode.game.table, this.options.hiddenChips ? LEARNER : undefined);
  }

  /** The game and the generators of the deals and the opponents, as data that survives JSON. */
  save(): NoThanksEnvState {
    checkStarted(this.phase, 'save');
    return { ...this.header, episode: this.episode.save(), terminated: this.phase === 'ended' };
  }

  /** Goes on from a state saved at the same table. A bad state throws and changes nothing. */
  restore(state: NoThanksEnvState): ResetResult<Observation<Name>> {
    checkOpen(this.phase, 'restore');
    const saved = validate(stateSchema, state, 'state');
    checkSameTable(saved, this.header);
    const episode = restoredEpisode(this.matchmaker, saved.episode);
    if (saved.terminated && !episode.game.over)
      throw new InputError('state.terminated is true, but its moves do not end the game');
    this.episode = episode;
    this.phase = saved.terminated ? 'ended' : 'playing';
    return this.view();
  }

  /** An independent environment with the same future. It shares the opponents, and has spaces of its own. */
  clone(): NoThanksEnv<Name> {
    checkStarted(this.phase, 'clone');
    const copy = new NoThanksEnv(this.options as NoThanksEnvOptions<Name>);
    copy.restore(this.save());
    return copy;
  }

  /** Ends the environment's life. Closing twice is harmless. */
  close(): void {
    this.phase = 'closed';
  }

  private view(): ResetResult<Observation<Name>> {
    const { table } = this.episode.game;
    const info = this.phase === 'ended' ? outcomeOf(table) : {};
    return { observation: this.observer.observe(table, LEARNER), info };
  }
}
