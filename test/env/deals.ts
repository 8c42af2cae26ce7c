import fc from 'fast-check';
import type { Action } from '../../env/action.js';
import type { Game } from '../../env/game.js';
import type { Position } from '../../env/position.js';
import { Random } from '../../env/random.js';

export const SEEDED = { seed: 20_040_101, numRuns: 60 };

export const anyDeal = fc.record({
  players: fc.integer({ min: 3, max: 7 }),
  rules: fc.constantFrom('standard' as const, 'tactical' as const, 'short' as const),
  seed: fc.nat(),
});

/** Plays to the end, mostly passing so that chips run out, and reports after each move. */
export function playRandomly(game: Game, seed: number, moved: (before: Position, action: Action) => void) {
  const random = new Random(seed);
  while (!game.over) {
    const before = game.position();
    const action = game.table.forced || random.chance(0.15) ? 'take' : 'pass';
    game.play(action);
    moved(before, action);
  }
}
