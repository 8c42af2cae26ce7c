import { InputError } from '../../input/errors.js';

/** Where an environment is in its life. A step that throws halfway leaves it `failed`. */
export type Phase = 'new' | 'playing' | 'ended' | 'failed' | 'closed';

const REASONS: Record<Exclude<Phase, 'playing'>, string> = {
  new: 'no game has started, so call reset() first',
  ended: 'the game is over, so call reset() first',
  failed: 'an opponent or the reward function failed, so call reset() first',
  closed: 'the environment is closed',
};

function refusal(verb: string, phase: keyof typeof REASONS): InputError {
  return new InputError(`cannot ${verb}: ${REASONS[phase]}`);
}

export function checkOpen(phase: Phase, verb: string): void {
  if (phase === 'closed') throw refusal(verb, phase);
}

/** There must be a game to look at, finished or not. */
export function checkStarted(phase: Phase, verb: string): void {
  if (phase !== 'playing' && phase !== 'ended') throw refusal(verb, phase);
}

export function checkPlaying(phase: Phase): void {
  if (phase !== 'playing') throw refusal('step', phase);
}
