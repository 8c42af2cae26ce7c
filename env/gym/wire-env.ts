import type { Position } from '../position.js';
import type { NoThanksEnvOptions, VectorEnvOptions } from './options.js';
import { NoThanksEnv, type NoThanksEnvState, type ResetResult } from './single-env.js';
import { Box } from './spaces.js';
import { VectorEnv, type VectorEnvState, type VectorResetOptions } from './vector-env.js';
import type { VectorResetResult, VectorStepResult } from './vector-writer.js';

/** An environment whose results are ready for MessagePack. It hands its arguments on to be checked. */
export interface WireEnv {
  readonly description: object;
  reset(seed: unknown): object;
  step(action: unknown): object;
  restore(state: unknown): object;
  render(): unknown;
  save(): unknown;
}

type Numbers = Float32Array | Int16Array | Uint8Array;

interface Tensor {
  dtype: string;
  shape: readonly number[];
  data: Uint8Array;
}

function tensor(numbers: Numbers, shape: readonly number[] = [numbers.length]): Tensor {
  const dtype = numbers[Symbol.toStringTag].replace('Array', '').toLowerCase();
  return { dtype, shape, data: Buffer.from(numbers.buffer, numbers.byteOffset, numbers.byteLength) };
}

function describeSpace({ names, low, high }: Box): object {
  return { names, low: tensor(low), high: tensor(high) };
}

function openSingle(options: NoThanksEnvOptions): WireEnv {
  const env = new NoThanksEnv(options);
  const space = env.observationSpace;
  const send = ({ observation, ...rest }: ResetResult<Float32Array | Position>): object => ({
    observation: observation instanceof Float32Array ? tensor(observation) : observation,
    ...rest,
  });
  return {
    description: { observationSpace: space instanceof Box ? describeSpace(space) : null },
    reset: (seed) => send(env.reset({ seed: seed as number })),
    step: (action) => send(env.step(action as number)),
    restore: (state) => send(env.restore(state as NoThanksEnvState)),
    render: () => env.render(),
    save: () => env.save(),
  };
}

function openVector(options: VectorEnvOptions): WireEnv {
  const env = new VectorEnv({ ...options, reuseBuffers: true });
  const { numEnvs, players, observationSpace } = env;
  const sendStart = ({ observations, seats }: VectorResetResult): object => ({
    observations: tensor(observations, observationSpace.shape),
    seats: tensor(seats),
  });

  function sendStep(result: VectorStepResult): object {
    const ended: number[] = [];
    result.terminated.forEach((flag, index) => flag && ended.push(index));
    // The other rows are zeros, and would double the size of the reply.
    const endedRows = (rows: Numbers): Tensor => {
      const width = rows.length / numEnvs;
      const packed = rows.slice(0, ended.length * width);
      ended.forEach((index, row) =>
        packed.set(rows.subarray(index * width, (index + 1) * width), row * width),
      );
      return tensor(packed, [ended.length, width]);
    };
    return {
      ...sendStart(result),
      rewards: tensor(result.rewards),
      seatRewards: tensor(result.seatRewards, [numEnvs, players]),
      terminated: tensor(result.terminated),
      truncated: tensor(result.truncated),
      finalObservations: endedRows(result.finalObservations),
      finalScores: endedRows(result.finalScores),
      finalWinShares: endedRows(result.finalWinShares),
    };
  }

  return {
    description: { observationSpace: describeSpace(env.singleObservationSpace) },
    reset: (seed) => sendStart(env.reset({ seed } as VectorResetOptions)),
    step: (actions) => sendStep(env.step(actions as ArrayLike<number>)),
    restore: (state) => sendStart(env.restore(state as VectorEnvState)),
    render: () => env.render(),
    save: () => env.save(),
  };
}

/** A `VectorEnv` if the options have `numEnvs`, else a `NoThanksEnv`. */
export function openEnv(options: object): WireEnv {
  return 'numEnvs' in options ? openVector(options as VectorEnvOptions) : openSingle(options);
}
