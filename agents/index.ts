// The entry point `nothanks-rl/agents`. Nothing that it reaches may import Node or TensorFlow.
export type { Action } from '../env/action.js';
export type { Agent, BuiltInAgent, DecideOptions, Decision, RandomSource } from '../env/agent.js';
export { type CustomEncoder, useEncoder } from '../env/encoders/index.js';
export { type DealOptions, Game, type GameState } from '../env/game.js';
export type { Position } from '../env/position.js';
export type { RulesName, RulesOptions } from '../env/rules.js';
export { InputError } from '../input/errors.js';
export type { ModelFiles } from '../models/sources.js';
export { type Analysis, type AnalysisOptions, analyze } from './advice/analysis.js';
export { loadAgent, loadModelAgent, type ModelAgentOptions } from './load.js';
