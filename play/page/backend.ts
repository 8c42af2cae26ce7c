import type { Analysis } from '../../agents/advice/analysis.js';
import type { Action } from '../../env/action.js';
import type { Position } from '../../env/position.js';
import type { Roster } from './roster.js';

/** Where the opponents and the coach run: on a server, or in this browser. */
export interface Backend {
  agents(): Promise<Roster>;
  act(position: Position, agent: string, seed: number): Promise<Action>;
  /** Without `opponents`, they are unknown. */
  analyze(position: Position, agent: string, opponents?: readonly string[]): Promise<Analysis>;
}

/** A request that failed, in words for the player. */
export class RequestError extends Error {
  override readonly name = 'RequestError';

  constructor(
    message: string,
    /** `refused` will fail again however often it is made. */
    readonly kind: 'failed' | 'refused' | 'needs token' = 'failed',
  ) {
    super(message);
  }
}
