import { Episode, type Matchmaker } from './episode.js';

/** What the owner of a batch does with its games. It writes into buffers of its own. */
export interface BatchListener {
  /** Game `index` has played a step for `seat`. If that ended it, it has not been dealt again yet. */
  stepped(index: number, episode: Episode, seat: number): void;
  /** Game `index` waits for its next action. */
  observe(index: number, episode: Episode): void;
}

/** Games in lockstep, each dealt again in the step that ends it: the loop under `VectorEnv` and under training. */
export class EpisodeBatch {
  readonly episodes: readonly Episode[];

  constructor(
    games: number,
    matchmaker: Matchmaker,
    private readonly listener: BatchListener,
  ) {
    this.episodes = Array.from({ length: games }, () => new Episode(matchmaker));
  }

  /** Starts a new game everywhere. */
  start(): void {
    for (const episode of this.episodes) episode.start();
    this.observe();
  }

  observe(): void {
    for (let index = 0; index < this.episodes.length; index++)
      this.listener.observe(index, this.episodes[index]);
  }

  /** Plays `actions[i]`, which must be 0 or 1, in game i. */
  step(actions: ArrayLike<number>): void {
    const { episodes, listener } = this;
    for (let index = 0; index < episodes.length; index++) {
      const episode = episodes[index];
      const { game } = episode;
      const seat = game.player;
      episode.step(actions[index] === 1);
      listener.stepped(index, episode, seat);
      if (game.over) episode.start();
      listener.observe(index, episode);
    }
  }
}
