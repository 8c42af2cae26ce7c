import * as z from 'zod';
import { InputError, quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { ACTIONS, PASS, TAKE } from '../action.js';
import { encoderFor } from '../encoders/index.js';
import { episodeStateSchema, type Matchmaker } from '../episode.js';
import { readStart } from '../game.js';
import { positionSchema } from '../position.js';
import { seedSchema } from '../random.js';
import { answerWaiting } from '../series.js';
import { boxOf } from './observation.js';
import { type AutoresetMode, matchmakerOf, type VectorEnvOptions, vectorOptionsSchema } from './options.js';
import { checkAwaitsCaller, Lifecycle } from './lifecycle.js';
import { renderTable } from './render.js';
import { type Box, Discrete, MultiBinary } from './spaces.js';
import { stateHeaderSchema } from './state.js';
import { type VectorResetResult, type VectorStepResult, VectorWriter, viewerOf } from './vector-writer.js';

const NOBODY = -1;

const resetSchema = z.strictObject({
  seed: z.union([seedSchema, z.array(seedSchema.nullable())]).optional(),
  position: z.union([positionSchema, z.array(positionSchema.nullable())]).optional(),
  mask: z.array(z.boolean()).optional(),
});

/**
 * Game i restarts from `seed` + i, or from item i of a list. Without a seed, or at a null, its stream goes on.
 * A `position`, or item i of a list, is where it starts. With a `mask`, only the games marked true are dealt again.
 */
export type VectorResetOptions = z.input<typeof resetSchema>;

export const vectorStateSchema = stateHeaderSchema.extend({
  episodes: z.array(episodeStateSchema),
  /** The games that the next step deals again. */
  ended: z.array(z.int().min(0)).optional(),
});

/** A `VectorEnv` as plain data. It gives away the decks. */
export type VectorEnvState = z.output<typeof vectorStateSchema>;

/**
 * Many games in lockstep, over flat typed arrays: one learner against opponents in each, or self-play.
 * Forced takes happen by themselves, so both actions are always legal.
 */
export class VectorEnv extends Lifecycle {
  /**
   * Under `same-step`, the step that ends a game returns the first observation of the next. Under `next-step` it
   * returns the last one, and the following step ignores its action and deals.
   */
  readonly autoresetMode: AutoresetMode;
  readonly numEnvs: number;
  readonly players: number;
  readonly actionSpace: MultiBinary;
  readonly observationSpace: Box;
  readonly singleActionSpace = new Discrete(ACTIONS.length);
  readonly singleObservationSpace: Box;
  private readonly writer: VectorWriter;
  /** By game: 1 if its end has been reported, and the next step deals it again. */
  private readonly ended: Uint8Array;
  /** By game: the seat whose action has been played and has yet to be paid, or `NOBODY`. */
  private readonly actors: Int8Array;
  private readonly isLeague: boolean;

  constructor(options: VectorEnvOptions);
  /**
   * @internal A `league` draws each game's table and opponents, of up to `options.players` seats. Every seat is then
   * paid, for the critic's sake, and a game that ends before the caller has a choice gives way to the next.
   */
  constructor(options: VectorEnvOptions, league: Matchmaker);
  constructor(options: VectorEnvOptions, league?: Matchmaker) {
    const settings = validate(vectorOptionsSchema, options, 'options');
    const { numEnvs, players, observation, hiddenChips } = settings;
    super(settings, league ?? matchmakerOf(settings), numEnvs);
    const { rules } = this;
    const encoder = encoderFor(observation, rules, hiddenChips);
    this.autoresetMode = settings.autoresetMode;
    this.numEnvs = numEnvs;
    this.players = players;
    this.actionSpace = new MultiBinary(numEnvs);
    this.observationSpace = boxOf(encoder.features, rules, numEnvs);
    this.singleObservationSpace = boxOf(encoder.features, rules);
    this.isLeague = league !== undefined;
    this.writer = new VectorWriter(encoder, settings, this.isLeague);
    this.ended = new Uint8Array(numEnvs);
    this.actors = new Int8Array(numEnvs);
  }

  /** Deals every game anew, or those of a mask. */
  reset(options: VectorResetOptions = {}): VectorResetResult {
    this.check('open', 'reset');
    const { seed, position, mask } = validate(resetSchema, options, 'options');
    for (const [name, value] of Object.entries({ seed, position, mask }))
      if (Array.isArray(value)) this.checkOneEach(value, `options.${name}`);
    if (mask?.includes(false)) this.check('started', 'reset only some games');
    [position].flat().forEach((start, index) => {
      const label = Array.isArray(position) ? `options.position[${index}]` : 'options.position';
      if (start) readStart(start, this.rules, label);
    });
    this.phase = 'failed';
    this.episodes.forEach((episode, index) => {
      if (mask?.[index] === false) return;
      this.seed(index, typeof seed === 'number' ? seed + index : seed?.[index]);
      episode.next(Array.isArray(position) ? (position[index] ?? undefined) : position);
      this.ended[index] = 0;
    });
    return this.started();
  }

  /** Plays `actions[i]`, 0 to pass or 1 to take, in game i. If any is neither, it throws and nothing moves. */
  step(actions: ArrayLike<number>): VectorStepResult {
    this.check('playing', 'step');
    this.checkOneEach(actions, 'actions');
    for (let index = 0; index < this.numEnvs; index++) {
      if (actions[index] !== PASS && actions[index] !== TAKE)
        throw new InputError(`actions[${index}] is ${quote(actions[index])}, expected 0 (pass) or 1 (take)`);
    }
    this.phase = 'failed';
    this.writer.begin();
    const { episodes, ended, actors } = this;
    const waiting: number[] = [];
    for (let index = 0; index < this.numEnvs; index++) {
      if (ended[index]) {
        ended[index] = 0;
        episodes[index].next();
      } else {
        actors[index] = viewerOf(episodes[index]);
        episodes[index].move(actions[index] === TAKE);
      }
      if (this.playOn(index)) waiting.push(index);
    }
    answerWaiting(episodes, waiting, (index) => this.playOn(index));
    this.phase = 'playing';
    return this.writer.result;
  }

  /** Each game's table as text. */
  render(): string[] {
    this.check('started', 'render');
    const { hiddenChips } = this.settings;
    return this.episodes.map((episode) =>
      renderTable(episode.game.table, hiddenChips ? viewerOf(episode) : undefined),
    );
  }

  /** The games and the generators of the deals and the opponents, as data that survives JSON. */
  save(): VectorEnvState {
    const ended = [...this.ended.keys()].filter((index) => this.ended[index]);
    return {
      ...this.header(),
      episodes: this.episodes.map((episode) => episode.save()),
      ...(ended.length > 0 && { ended }),
    };
  }

  /** Goes on from a state that was saved under the same options. A bad state throws and changes nothing. */
  restore(state: VectorEnvState): VectorResetResult {
    this.check('open', 'restore');
    const saved = validate(vectorStateSchema, state, 'state');
    this.checkOneEach(saved.episodes, 'state.episodes');
    const { ended = [] } = saved;
    if (ended.length > 0 && this.autoresetMode === 'same-step')
      throw new InputError('the state was saved under next-step autoreset, expected same-step');
    const notOver = new Set(ended);
    this.takeUp(saved, saved.episodes, (trial, index) => {
      checkAwaitsCaller(trial);
      if (trial.game.over) notOver.delete(index);
      if (index === this.numEnvs - 1 && notOver.size > 0)
        throw new InputError('state.ended lists a game that is not over');
    });
    this.ended.fill(0);
    for (const index of ended) this.ended[index] = 1;
    return this.started();
  }

  /** An independent environment with the same future. It shares the opponents, and has spaces of its own. */
  clone(): VectorEnv {
    this.check('started', 'clone');
    const copy = new VectorEnv(this.settings as VectorEnvOptions);
    copy.restore(this.save());
    return copy;
  }

  /** Carries a game on to the caller's next choice and writes what came of it, or returns true if it must wait. */
  private playOn(index: number): boolean {
    const { writer, actors } = this;
    const episode = this.episodes[index];
    while (!episode.playOn(true)) {
      const hasActed = actors[index] !== NOBODY;
      if (hasActed) writer.stepped(index, episode, actors[index]);
      actors[index] = NOBODY;
      const hasEnded = episode.game.over && (hasActed || this.isLeague);
      if (hasEnded && this.autoresetMode === 'same-step') {
        episode.next();
        continue;
      }
      if (hasEnded) this.ended[index] = 1;
      writer.observe(index, episode);
      return false;
    }
    return true;
  }

  private started(): VectorResetResult {
    this.phase = 'failed';
    this.writer.begin();
    this.actors.fill(NOBODY);
    const playOn = (index: number): boolean => this.playOn(index);
    answerWaiting(this.episodes, [...this.episodes.keys()].filter(playOn), playOn);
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
