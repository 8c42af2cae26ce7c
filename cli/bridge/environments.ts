import type { ObservationChoice } from '../../env/gym/observation.js';
import { MultiAgentEnv, type SeatView } from '../../env/gym/multi-agent-env.js';
import type { EnvOptions, NoThanksEnvOptions, VectorEnvOptions } from '../../env/gym/options.js';
import { NoThanksEnv, type NoThanksEnvState } from '../../env/gym/single-env.js';
import { Box, type PositionSpace } from '../../env/gym/spaces.js';
import { VectorEnv, type VectorEnvState } from '../../env/gym/vector-env.js';
import type { VectorResetResult, VectorStepResult } from '../../env/gym/vector-writer.js';
import type { Position } from '../../env/position.js';
import { type Numbers, tensor } from './frames.js';

/** An environment whose results are ready for MessagePack. It hands its arguments on to be checked. */
export interface WireEnv {
  readonly observationSpace: object | null;
  reset(options: object): object;
  step(action: unknown): object;
  observe?(seat: unknown): object;
  restore(state: unknown): object;
  render(): unknown;
  save(): unknown;
}

function describeSpace(space: Box | PositionSpace): object | null {
  return space instanceof Box
    ? { names: space.names, low: tensor(space.low), high: tensor(space.high) }
    : null;
}

function send({ observation, ...rest }: Pick<SeatView<Float32Array | Position>, 'observation'>): object {
  return { observation: observation instanceof Float32Array ? tensor(observation) : observation, ...rest };
}

function wireOf(env: NoThanksEnv<ObservationChoice> | MultiAgentEnv<ObservationChoice>): WireEnv {
  return {
    observationSpace: describeSpace(env.observationSpace),
    reset: (start) => send(env.reset(start)),
    step: (action) => send(env.step(action as number)),
    observe: env instanceof MultiAgentEnv ? (seat) => send(env.observe(seat as number)) : undefined,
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
    const endedRows = (rows: Numbers): object => {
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
    observationSpace: describeSpace(env.singleObservationSpace),
    reset: (start) => sendStart(env.reset(start)),
    step: (actions) => sendStep(env.step(actions as ArrayLike<number>)),
    restore: (state) => sendStart(env.restore(state as VectorEnvState)),
    render: () => env.render(),
    save: () => env.save(),
  };
}

/** A `MultiAgentEnv` if the options say `multiAgent`, a `VectorEnv` if they have `numEnvs`, else a `NoThanksEnv`. */
export function openEnv({ multiAgent, ...options }: Record<string, unknown>): WireEnv {
  if (multiAgent) return wireOf(new MultiAgentEnv(options as EnvOptions));
  return 'numEnvs' in options
    ? openVector(options as object as VectorEnvOptions)
    : wireOf(new NoThanksEnv(options as NoThanksEnvOptions));
}
