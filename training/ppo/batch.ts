// How large a batch a run should have, for its length.
import { compact } from '../../input/count.js';
import type { TrainConfig } from '../config.js';

type Ppo = TrainConfig['ppo'];

/** The steps of a run for each move in its batch. That leaves a few hundred iterations, which are enough. */
const STEPS_PER_MOVE = 625;
const MAX_MOVES = 2 ** 20;
/** A batch is made no smaller than this, and no more or fewer minibatches are made of it than these. */
const FEWEST_GAMES = 512;
const [FEWEST_MINIBATCHES, MOST_MINIBATCHES] = [4, 32];

/** `value`, within a range that is widened to hold `given`. */
function within(value: number, low: number, high: number, given: number): number {
  return Math.max(Math.min(low, given), Math.min(Math.max(high, given), value));
}

/** `ppo`, with the games that suit a run of so many steps, in minibatches of about the size that they had. */
export function batchedFor(steps: number, ppo: Ppo): Ppo {
  const { horizon, shards } = ppo;
  const moves = 2 ** Math.round(Math.log2(steps / STEPS_PER_MOVE));
  const wanted = within(moves / horizon, FEWEST_GAMES, Math.min(65_536, MAX_MOVES / horizon), ppo.games);
  const games = shards * Math.floor(wanted / shards);
  const scaled = Math.round((ppo.minibatches * games) / ppo.games);
  let minibatches = within(scaled, FEWEST_MINIBATCHES, MOST_MINIBATCHES, ppo.minibatches);
  while (horizon % minibatches !== 0) minibatches--;
  return { ...ppo, games, minibatches };
}

const LONG_RUN = 100_000_000;
/** With fewer games, a large GPU spends its time waiting between small dispatches. */
const GPU_GAMES = 4096;

/** What to set, if a long run would leave its GPU mostly idle. */
export function batchAdvice({ backend, steps, ppo }: TrainConfig): string | undefined {
  const isSmall = ppo.games < Math.min(GPU_GAMES, batchedFor(steps, ppo).games);
  if (backend !== 'webgpu' || steps < LONG_RUN || !isSmall) return undefined;
  return `${ppo.games} games are too few to fill a GPU. For ${compact(steps)} steps, set ppo.games to ${GPU_GAMES} and ppo.minibatches to 16, as --preset strong does.`;
}
