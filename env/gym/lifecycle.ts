import { InputError } from '../../input/errors.js';
import { Episode, type EpisodeState, type Matchmaker } from '../episode.js';
import { freshSeed } from '../random.js';
import type { Rules } from '../rules.js';
import { type EnvSettings, rulesOf } from './options.js';
import { checkSameHeader, type StateHeader, stateHeader } from './state.js';

/** Where an environment is in its life. A step that throws halfway leaves it `failed`. */
type Phase = 'new' | 'playing' | 'ended' | 'failed' | 'closed';

const REASONS: Record<Exclude<Phase, 'playing'>, string> = {
  new: 'no game has started, so call reset() first',
  ended: 'the game is over, so call reset() first',
  failed: 'an opponent or the reward function failed, so call reset() first',
  closed: 'the environment is closed',
};

/** What every environment is made of: its games, their seeds, and the order in which it may be called. */
export abstract class Lifecycle {
  /** @internal */
  readonly episodes: readonly Episode[];
  /** @internal */
  protected phase: Phase = 'new';
  /** @internal */
  protected readonly rules: Rules;
  /** Drawn once a game is dealt without a seed, since some hosts forbid entropy at start-up. */
  private freshSeed: number | undefined = undefined;

  /** @internal */
  constructor(
    /** @internal */
    protected readonly settings: EnvSettings,
    private readonly matchmaker: Matchmaker,
    games: number,
  ) {
    this.rules = rulesOf(settings);
    this.episodes = Array.from({ length: games }, () => new Episode(matchmaker));
  }

  /** Ends the environment's life. Closing twice is harmless. */
  close(): void {
    this.phase = 'closed';
  }

  /** @internal Throws unless the environment is `open`, has `started` a game, or is `playing` one. */
  protected check(need: 'open' | 'started' | 'playing', verb: string): void {
    const { phase } = this;
    if (phase === 'playing') return;
    if (need === 'open' ? phase === 'closed' : need === 'playing' || phase !== 'ended')
      throw new InputError(`cannot ${verb}: ${REASONS[phase]}`);
  }

  /** @internal Restarts the stream of game `index` from `seed`. Without one it goes on, if it has begun. */
  protected seed(index: number, seed: number | null | undefined): void {
    const episode = this.episodes[index];
    if (typeof seed === 'number') episode.seed(seed);
    else if (episode.dealt === 0) episode.seed((this.freshSeed ??= freshSeed()), index);
  }

  /** @internal */
  protected header(): StateHeader {
    this.check('started', 'save');
    return stateHeader(this.rules, this.settings);
  }

  /** @internal Takes up saved games, once `vet` has passed a copy of each, so that a bad state changes nothing. */
  protected takeUp(
    header: StateHeader,
    states: readonly EpisodeState[],
    vet: (trial: Episode, index: number) => void,
  ): void {
    checkSameHeader(header, stateHeader(this.rules, this.settings));
    const trial = new Episode(this.matchmaker);
    states.forEach((state, index) => {
      trial.restore(state);
      vet(trial, index);
    });
    this.episodes.forEach((episode, index) => episode.restore(states[index]));
  }
}

/**
 * Where the opponents' moves and the forced takes happen by themselves, a game never rests at one.
 * @internal
 */
export function checkAwaitsCaller({ game: { table }, mover }: Episode): void {
  if (table.over || (!table.forced && mover === null)) return;
  throw new InputError(`the state's moves stop at seat ${table.player}, where the caller has no choice`);
}
