import { validate } from '../../input/validate.js';
import { type Action, isTake } from '../action.js';
import type { Episode } from '../episode.js';
import { checkAwaitsCaller } from './lifecycle.js';
import type { Observation, ObservationChoice } from './observation.js';
import { type Info, OneTableEnv, type OneTableState } from './one-table.js';
import { LEARNER, type NoThanksEnvOptions, singleOptionsSchema } from './options.js';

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

/** A `NoThanksEnv` as plain data. It gives away the deck. */
export type NoThanksEnvState = OneTableState;

/**
 * One learner, in seat 0, against in-process opponents, under Gymnasium's contract. The opponents' moves and all
 * forced takes happen inside `reset` and `step`, so both actions are always legal. If a game ends before the learner
 * has a turn, the first step reports that, with the reward.
 */
export class NoThanksEnv<Name extends ObservationChoice = 'planes'> extends OneTableEnv<
  Name,
  ResetResult<Observation<Name>>
> {
  constructor(options: NoThanksEnvOptions<Name> = {}) {
    super(validate(singleOptionsSchema, options, 'options'));
  }

  /** Plays a move, given by number or by name, and on to the learner's next choice. */
  step(action: number | Action): StepResult<Observation<Name>> {
    this.check('playing', 'step');
    const take = isTake(action);
    const { table } = this.episode.game;
    this.phase = 'failed';
    this.tracker.mark(table);
    this.episode.move(take);
    this.playOn();
    const reward = this.tracker.pay(table, LEARNER);
    this.phase = table.over ? 'ended' : 'playing';
    const { observation, info } = this.view();
    return { observation, reward, terminated: table.over, truncated: false, info };
  }

  /** An independent environment with the same future. It shares the opponents, and has spaces of its own. */
  clone(): NoThanksEnv<Name> {
    return this.copyTo(new NoThanksEnv(this.settings as NoThanksEnvOptions<Name>));
  }

  /** @internal */
  protected get viewer(): number {
    return LEARNER;
  }

  /** @internal */
  protected playOn(): void {
    this.episode.playOn();
  }

  /** @internal */
  protected vet(restored: Episode): void {
    checkAwaitsCaller(restored);
  }

  /** @internal */
  protected view(): ResetResult<Observation<Name>> {
    return { observation: this.observer.observe(this.episode.game.table, LEARNER), info: this.info };
  }
}
