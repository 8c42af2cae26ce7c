export type { Action } from './action.js';
export { type Agent, AgentError, type AsyncAgent, type RandomSource } from './agent.js';
export { InputError } from '../input/errors.js';
export type { CustomEncoder, EncoderSpec } from './encoders/index.js';
export { type DealOptions, Game, type GameState } from './game.js';
export { type CheckedEnv, checkEnv, type CheckEnvOptions } from './gym/check-env.js';
export {
  MultiAgentEnv,
  type MultiAgentEnvState,
  type SeatView,
  type Turn,
  type TurnResult,
} from './gym/multi-agent-env.js';
export {
  encode,
  type EncodeOptions,
  type Observation,
  type ObservationChoice,
  type ObservationName,
} from './gym/observation.js';
export type {
  AutoresetMode,
  EnvOptions,
  NoThanksEnvOptions,
  ResetOptions,
  VectorEnvOptions,
} from './gym/options.js';
export type { RewardContext, RewardFunction, RewardName } from './gym/reward-tracker.js';
export { NoThanksEnv, type NoThanksEnvState, type ResetResult, type StepResult } from './gym/single-env.js';
export type { Box, Discrete, MultiBinary, PositionSpace, Space } from './gym/spaces.js';
export { VectorEnv, type VectorEnvState, type VectorResetOptions } from './gym/vector-env.js';
export type { VectorResetResult, VectorStepResult } from './gym/vector-writer.js';
export type { Position } from './position.js';
export type { RulesName, RulesOptions } from './rules.js';
