import type { TrainConfig } from './config.js';

/** From this width on, the gradients are nearly all of a run's time, and libtensorflow has work for many cores. */
const WIDE = 512;
/** What a core does under tfjs-node, as a share of what it does on the kernels (`npm run bench -- backends`). */
const TENSORFLOW_PER_CORE = 0.3;

/** Advice for a wasm run that leaves so many cores idle that tfjs-node, which uses them all, should be faster. */
export function backendHint({ backend, hidden, ppo }: TrainConfig, cores: number): string | undefined {
  if (backend !== 'wasm' || Math.max(...hidden) < WIDE || TENSORFLOW_PER_CORE * cores <= ppo.shards)
    return undefined;
  return `This run can use only ${ppo.shards} of ${cores} cores. It should be faster with --backend tensorflow, or with more ppo.shards.`;
}
