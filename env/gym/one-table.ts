import * as z from 'zod';
import { InputError } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { ACTIONS } from '../action.js';
import { type Episode, episodeStateSchema } from '../episode.js';
import { readStart } from '../game.js';
import { Lifecycle } from './lifecycle.js';
import {
  createObserver,
  type ObservationChoice,
  type ObservationSpace,
  type Observer,
} from './observation.js';
import { type EnvSettings, matchmakerOf, type ResetOptions, resetOptionsSchema } from './options.js';
import { renderTable } from './render.js';
import { type Outcome, outcomeOf, RewardTracker } from './reward-tracker.js';
import { Discrete } from './spaces.js';
import { stateHeaderSchema } from './state.js';

/** Empty until the step that ends the game, which gives every seat's score and win share. */
export type Info = Partial<Outcome>;

const stateSchema = stateHeaderSchema.extend({ episode: episodeStateSchema, terminated: z.boolean() });

/** An environment of one game at a time, as plain data. It gives away the deck. */
export type OneTableState = z.output<typeof stateSchema>;

/** What `NoThanksEnv` and `MultiAgentEnv` share. They differ in who moves, and so in the `View` that they return. */
export abstract class OneTableEnv<Name extends ObservationChoice, View> extends Lifecycle {
  /** 0 passes and 1 takes. */
  readonly actionSpace = new Discrete(ACTIONS.length);
  readonly observationSpace: ObservationSpace<Name>;
  /** @internal */
  protected readonly episode: Episode;
  /** @internal */
  protected readonly observer: Observer<Name>;
  /** @internal */
  protected readonly tracker: RewardTracker;

  /** @internal */
  constructor(settings: EnvSettings) {
    super(settings, matchmakerOf(settings), 1);
    this.episode = this.episodes[0];
    this.observer = createObserver(settings.observation, this.rules, settings.hiddenChips);
    this.observationSpace = this.observer.space;
    this.tracker = new RewardTracker(settings.reward);
  }

  /** Deals a game. */
  reset(options: ResetOptions = {}): View {
    this.check('open', 'reset');
    const { seed, position } = validate(resetOptionsSchema, options, 'options');
    if (position) readStart(position, this.rules, 'options.position');
    this.seed(0, seed);
    this.phase = 'failed';
    this.episode.next(position);
    this.playOn();
    this.phase = 'playing';
    return this.view();
  }

  /** The table as text. With hidden chips, it shows only the caller's purse. */
  render(): string {
    this.check('started', 'render');
    return renderTable(this.episode.game.table, this.settings.hiddenChips ? this.viewer : undefined);
  }

  /** The series so far, and the generators of the deals and the opponents, as data that survives JSON. */
  save(): OneTableState {
    return { ...this.header(), episode: this.episode.save(), terminated: this.phase === 'ended' };
  }

  /** Goes on from a state that was saved under the same options. A bad state throws and changes nothing. */
  restore(state: OneTableState): View {
    this.check('open', 'restore');
    const saved = validate(stateSchema, state, 'state');
    this.takeUp(saved, [saved.episode], (trial) => {
      if (saved.terminated && !trial.game.over)
        throw new InputError('state.terminated is true, but its moves do not end the game');
      this.vet(trial);
    });
    this.phase = saved.terminated ? 'ended' : 'playing';
    return this.view();
  }

  /** @internal */
  protected get info(): Info {
    return this.phase === 'ended' ? outcomeOf(this.episode.game.table) : {};
  }

  /** @internal */
  protected copyTo<Copy extends OneTableEnv<Name, View>>(copy: Copy): Copy {
    this.check('started', 'clone');
    copy.episode.restore(this.episode.save());
    copy.phase = this.phase;
    return copy;
  }

  /** @internal The seat whose view the caller gets. */
  protected abstract get viewer(): number;
  /** @internal Makes the moves that are not the caller's. */
  protected abstract playOn(): void;
  /** @internal Throws if a restored game rests where this environment never does. */
  protected abstract vet(restored: Episode): void;
  /** @internal */
  protected abstract view(): View;
}
