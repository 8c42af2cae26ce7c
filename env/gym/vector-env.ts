import { z } from 'zod';
import { InputError, quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { ACTIONS, PASS, TAKE } from '../action.js';
import { encoderFor } from '../encoders/index.js';
import { EpisodeBatch, episodeStateSchema, type Matchmaker } from '../episode.js';
import { freshSeed, seedSchema } from '../random.js';
import { boxOf } from './observation.js';
import { LEARNER, matchmakerOf, rulesOf, type VectorEnvOptions, vectorOptionsSchema } from './options.js';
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
import { type Box, Discrete, MultiBinary } from './spaces.js';
import { type VectorResetResult, type VectorStepResult, VectorWriter } from './vector-writer.js';

const resetSchema = z.strictObject({
  seed: z.union([seedSchema, z.array(seedSchema.nullable())]).optional(),
});

/** Game i restarts from `seed` + i, or from item i of a list. Without a seed, or at a null, its stream goes on. */
export type VectorResetOptions = z.input<typeof resetSchema>;

const stateSchema = stateHeaderSchema.extend({ episodes: z.array(episodeStateSchema) });

/** A `VectorEnv` as plain data. It gives away the decks. */
export type VectorEnvState = z.output<typeof stateSchema>;

/**
 * Many games in lockstep, over flat typed arrays: one learner against opponents in each, or self-play.
 * Forced takes happen by themselves, so both actions are always legal.
 */
export class VectorEnv {
  /** The step that ends a game returns its reward, with the first observation of the next game. */
  readonly autoresetMode = 'same-step';
  readonly numEnvs: number;
  readonly players: number;
  readonly actionSpace: MultiBinary;
  readonly observationSpace: Box;
  readonly singleActionSpace = new Discrete(ACTIONS.length);
  readonly singleObservationSpace: Box;
  private readonly options: z.output<typeof vectorOptionsSchema>;
  private readonly header: StateHeader;
  private readonly matchmaker: Matchmaker;
  private readonly writer: VectorWriter;
  private readonly batch: EpisodeBatch;
  private phase: Phase = 'new';

  constructor(options: VectorEnvOptions) {
    this.options = validate(vectorOptionsSchema, options, 'options');
    const { numEnvs, players, observation, hiddenChips, firstPlayer } = this.options;
    const rules = rulesOf(this.options);
    const encoder = encoderFor(observation, rules, hiddenChips);
    this.numEnvs = numEnvs;
    this.players = players;
    this.actionSpace = new MultiBinary(numEnvs);
    this.observationSpace = boxOf(encoder.features, rules, numEnvs);
    this.singleObservationSpace = boxOf(encoder.features, rules);
    this.header = stateHeader(rules, firstPlayer);
    this.matchmaker = matchmakerOf(rules, this.options);
    this.writer = new VectorWriter(encoder, this.options);
    this.batch = new EpisodeBatch(numEnvs, this.matchmaker, this.writer);
    const seed = freshSeed();
    this.batch.episodes.forEach((episode, index) => episode.seed(seed, index));
  }

  /** Deals every game anew. */
  reset(options: VectorResetOptions = {}): VectorResetResult {
    checkOpen(this.phase, 'reset');
    const { seed } = validate(resetSchema, options, 'options');
    if (Array.isArray(seed)) this.checkOneEach(seed, 'options.seed');
    this.batch.episodes.forEach((episode, index) => {
      const own = typeof seed === 'number' ? seed + index : seed?.[index];
      if (typeof own === 'number') episode.seed(own);
    });
    this.phase = 'failed';
    this.writer.begin();
    this.batch.start();
    return this.started();
  }

  /** Plays `actions[i]`, 0 to pass or 1 to take, in game i. If any is neither, it throws and nothing moves. */
  step(actions: ArrayLike<number>): VectorStepResult {
    checkPlaying(this.phase);
    this.checkOneEach(actions, 'actions');
    for (let index = 0; index < this.numEnvs; index++) {
      if (actions[index] !== PASS && actions[index] !== TAKE)
        throw new InputError(`actions[${index}] is ${quote(actions[index])}, expected 0 (pass) or 1 (take)`);
    }
    this.phase = 'failed';
    this.writer.begin();
    this.batch.step(actions);
    this.phase = 'playing';
    return this.writer.result;
  }

  /** Each game's table as text. */
  render(): string[] {
    checkStarted(this.phase, 'render');
    const { hiddenChips, selfPlay } = this.options;
    return this.batch.episodes.map(({ game }) => {
      const viewer = selfPlay ? game.player : LEARNER;
      return renderTable(game.table, hiddenChips ? viewer : undefined);
    });
  }

  /** The games and the generators of the deals and the opponents, as data that survives JSON. */
  save(): VectorEnvState {
    checkStarted(this.phase, 'save');
    return { ...this.header, episodes: this.batch.episodes.map((episode) => episode.save()) };
  }

  /** Goes on from a state saved at the same table. A bad state throws and changes nothing. */
  restore(state: VectorEnvState): VectorResetResult {
    checkOpen(this.phase, 'restore');
    const saved = validate(stateSchema, state, 'state');
    checkSameTable(saved, this.header);
    this.checkOneEach(saved.episodes, 'state.episodes');
    for (const episode of saved.episodes) {
      if (restoredEpisode(this.matchmaker, episode).game.over && this.options.selfPlay)
        throw new InputError('state.episodes holds a finished game, which self-play never waits on');
    }
    this.batch.episodes.forEach((episode, index) => episode.restore(saved.episodes[index]));
    this.writer.begin();
    this.batch.observe();
    return this.started();
  }

  /** An independent environment with the same future. It shares the opponents, and has spaces of its own. */
  clone(): VectorEnv {
    checkStarted(this.phase, 'clone');
    const copy = new VectorEnv(this.options);
    copy.restore(this.save());
    return copy;
  }

  /** Ends the environment's life. Closing twice is harmless. */
  close(): void {
    this.phase = 'closed';
  }

  private started(): VectorResetResult {
    this.phase = 'playing';
    const { observations, seats } = this.writer.result;
    return { observations, seats };
  }

  private checkOneEach(items: ArrayLike<unknown> | undefined, field: string): void {
    if (items?.length === this.numEnvs) return;
    const held = items?.length === undefined ? `is ${quote(items)}` : `has ${items.length} entries`;
    throw new InputError(`${field} ${held}, expected one entry for each of the ${this.numEnvs} games`);
  }
}
