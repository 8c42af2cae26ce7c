import * as z from 'zod';
import { messageOf, quote } from '../../input/errors.js';
import { validate, validateExact } from '../../input/validate.js';
import { seedSchema } from '../random.js';
import type { ResetOptions } from './options.js';

/** As much of a space as `checkEnv` uses. */
interface CheckedSpace {
  sample(mask?: ArrayLike<number>): unknown;
  contains(value: unknown): boolean;
  seed(seed: number): void;
}

/** An environment like `NoThanksEnv`, `MultiAgentEnv` or `VectorEnv`: one of them, a wrapper, or your own. */
export interface CheckedEnv {
  readonly actionSpace: CheckedSpace;
  readonly observationSpace: CheckedSpace;
  /** Marks a batch, whose games start again by themselves. */
  readonly numEnvs?: number;
  reset(options?: ResetOptions): unknown;
  step(action: unknown): unknown;
  render?(): unknown;
}

const optionsSchema = z.strictObject({
  games: z.int().min(2).default(10),
  seed: seedSchema.default(0),
  maxSteps: z.int().min(1).default(100_000),
});

/** How many `games` to play (default 10), from which `seed` (0), and the `maxSteps` that one may last (100,000). */
export type CheckEnvOptions = z.input<typeof optionsSchema>;

/** What the checker needs of a result, whichever kind of environment gave it. */
interface Seen {
  observation: unknown;
  actionMask?: number[];
  done?: boolean;
}

const start = z.looseObject({
  observation: z.unknown(),
  actionMask: z.array(z.literal([0, 1])).optional(),
  info: z.looseObject({}),
});
const step = start
  .extend({
    reward: z.number().optional(),
    rewards: z.array(z.number()).optional(),
    terminated: z.boolean(),
    truncated: z.boolean(),
  })
  .refine(({ reward, rewards }) => (reward ?? rewards) !== undefined, 'expected a reward in it')
  .transform((result) => ({ ...result, done: result.terminated || result.truncated }));

function resultSchemas({ numEnvs }: CheckedEnv): Record<'reset' | 'step', z.ZodType<Seen>> {
  if (numEnvs === undefined) return { reset: start, step };
  const each = (what: string, test: (value: number) => boolean): z.ZodType<ArrayLike<number>> =>
    z.custom<ArrayLike<number>>((items) => {
      const list = Array.from((items ?? []) as ArrayLike<number>);
      return list.length === numEnvs && list.every(test);
    }, `expected ${what} for each of the ${numEnvs} games`);
  const flags = each('0 or 1', (value) => value === 0 || value === 1);
  const batch = z.looseObject({ observations: z.unknown() });
  return {
    reset: batch.transform(({ observations }) => ({ observation: observations })),
    step: batch
      .extend({ rewards: each('a finite number', Number.isFinite), terminated: flags, truncated: flags })
      .transform(({ observations, terminated, truncated, ...rest }) => ({
        ...rest,
        observation: observations,
        done: terminated[0] + truncated[0] > 0,
      })),
  };
}

function demand(condition: boolean, problem: string): void {
  if (!condition) throw new Error(problem);
}

function throws(call: () => unknown): boolean {
  try {
    call();
    return false;
  } catch {
    return true;
  }
}

/** A value as text that is equal for equal values. It spells typed arrays as lists, which is far shorter. */
function spell(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) =>
    ArrayBuffer.isView(item) ? Array.from(item as Float32Array) : item,
  );
}

/** Plays one game, checks every result, and returns all that was seen. */
function playGame(env: CheckedEnv, maxSteps: number, seed?: number): string[] {
  const schemas = resultSchemas(env);
  const isBatch = env.numEnvs !== undefined;
  const read = (call: 'reset' | 'step', result: unknown): Seen => {
    const seen = validateExact(schemas[call], result, `${call}()`);
    demand(
      env.observationSpace.contains(seen.observation),
      `${call}() gave an observation outside its space`,
    );
    return seen;
  };
  let seen = read('reset', seed === undefined ? env.reset() : env.reset({ seed }));
  demand(
    throws(() => env.step(-1)),
    'step(-1) was accepted, expected an error',
  );
  const transcript = [spell(seen)];
  while (!seen.done) {
    demand(transcript.length <= maxSteps, `a game did not end in ${maxSteps} steps`);
    const action = env.actionSpace.sample(seen.actionMask);
    demand(
      env.actionSpace.contains(action),
      `the action space sampled ${quote(action)}, which is outside it`,
    );
    const last = seen;
    seen = read('step', env.step(action));
    // A batch may be set to reuse its arrays.
    demand(isBatch || spell(last) === transcript.at(-1), 'step() changed an observation returned earlier');
    transcript.push(spell(seen));
  }
  if (env.render) demand([env.render()].flat().every(isText), 'render() gave no text');
  if (!isBatch)
    demand(
      throws(() => env.step(1)),
      'step() was accepted after the end of the game, expected an error',
    );
  return transcript;
}

function isText(value: unknown): boolean {
  return typeof value === 'string' && value !== '';
}

function checkStreams(env: CheckedEnv, { games, seed, maxSteps }: z.output<typeof optionsSchema>): void {
  const playFrom = (first: number): string[] =>
    Array.from({ length: games }, (_, game) => {
      // The same actions in every game, so that only the environment can make games differ.
      env.actionSpace.seed(seed);
      return playGame(env, maxSteps, game === 0 ? first : undefined).join();
    });
  const [stream, again, other] = [seed, seed, seed + 1].map(playFrom);
  demand(stream[0] === again[0], `reset({ seed: ${seed} }) and the same actions gave two different games`);
  demand(spell(stream) === spell(again), 'reset() without a seed does not go on from the last seed');
  demand(spell(stream) !== spell(other), `seeds ${seed} and ${seed + 1} gave the same games`);
  demand(new Set(stream).size > 1, 'reset() without a seed gave the same game every time');
}

/**
 * Plays whole games, and throws an error that names the first breach of Gymnasium's contract.
 * Give it an environment that has not been reset yet.
 */
export function checkEnv(env: CheckedEnv, options: CheckEnvOptions = {}): void {
  const settings = validate(optionsSchema, options, 'options');
  try {
    const { observationSpace, actionSpace } = env;
    demand(
      observationSpace.contains(observationSpace.sample()),
      'the observation space lacks its own sample',
    );
    demand(
      throws(() => env.step(actionSpace.sample())),
      'step() was accepted before reset(), expected an error (or the environment is not a new one)',
    );
    checkStreams(env, settings);
  } catch (cause) {
    throw new Error(`the environment failed its check: ${messageOf(cause)}`, { cause });
  }
}
