export type { Action } from './action.js';
export { type Agent, AgentError, type AsyncAgent, type RandomSource } from './agent.js';
export { InputError } from './errors.js';
export { type DealOptions, Game, type GameState } from './game.js';
export type { Position } from './position.js';
export type { RulesName, RulesOptions } from './rules.js';
