// Training on the GPU beside training on CPUs, with the default league and 8 minibatches. It needs the package webgpu.
// An argument leaves out the rows with more games than that, for a GPU with little memory.
import { availableParallelism } from 'node:os';
import { meanOf } from '../arena/statistics.js';
import { resolveConfig, type TrainSettings } from '../training/config.js';
import { adapterName, findAdapter } from '../training/gpu/adapter.js';
import { initialState } from '../training/initial-state.js';
import type { Phases } from '../training/ppo/learner.js';
import { Trainer } from '../training/ppo/trainer.js';
import { printMarkdown } from './markdown.js';
import { compact } from './measure.js';

const PHASES = ['rollout', 'gradient', 'optimizer'] as const;
const WARM_UP_ITERATIONS = 2;
const TIMED_MS = 1500;

interface Row {
  readonly units: number;
  readonly games: number;
  /** On the wasm backend. Without it the row is the GPU's. */
  readonly workers?: number;
  readonly encoder?: string;
  /** A frozen network at a third of the tables. */
  readonly member?: string;
}

const cores = availableParallelism();
const ROWS: readonly Row[] = [
  { units: 64, games: 256, workers: 1 },
  { units: 64, games: 256, workers: Math.min(8, cores) },
  { units: 128, games: 4096, workers: Math.min(16, cores) },
  { units: 64, games: 256 },
  ...[512, 4096, 16_384, 32_768].map((games) => ({ units: 128, games })),
  { units: 128, games: 16_384, member: 'champion-3' },
  { units: 256, games: 16_384 },
  ...[4096, 16_384].map((games) => ({ units: 128, games, encoder: 'profiles' })),
];

async function measure({ units, games, workers, encoder = 'habits', member }: Row): Promise<string[]> {
  const settings: TrainSettings = {
    backend: workers ? 'wasm' : 'webgpu',
    steps: 1e12,
    encoder,
    hidden: [units, units],
    league: { members: member ? [{ agent: member, weight: 0.5 }] : [] },
    ppo: { games, minibatches: 8, shards: Math.max(8, 2 ** Math.ceil(Math.log2(workers ?? 1))) },
  };
  const trainer = await Trainer.create(await initialState(resolveConfig(settings)), workers ?? 1);
  while (trainer.iteration < WARM_UP_ITERATIONS) await trainer.iterate();
  const [before, began] = [trainer.steps, performance.now()];
  const iterations: Phases[] = [];
  while (performance.now() - began < TIMED_MS) iterations.push((await trainer.iterate()).phases);
  const speed = (1000 * (trainer.steps - before)) / (performance.now() - began);
  await trainer.stop();
  const milliseconds = PHASES.map((phase) => 1000 * meanOf(iterations.map((phases) => phases[phase])));
  return [
    workers
      ? `wasm, ${workers} of ${cores} cores`
      : `webgpu${member ? `, ${member} at a third of the tables` : ''}`,
    encoder,
    `${units}, ${units}`,
    games.toLocaleString('en'),
    compact(speed),
    milliseconds.map(Math.round).join(', '),
  ];
}

const adapter = adapterName(await findAdapter());
const mostGames = Number(process.argv[2] ?? Infinity);
const rows: string[][] = [];
for (const row of ROWS.filter(({ games }) => games <= mostGames)) rows.push(await measure(row));
printMarkdown(
  `Training on ${adapter}`,
  ['backend', 'encoder', 'layers', 'games', 'steps/s', `an iteration's ms: ${PHASES.join(', ')}`],
  rows,
);
