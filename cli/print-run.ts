import { relative } from 'node:path';
import { DEFAULT_TIMEOUT, timeoutSchema } from '../agents/external/outside.js';
import type { ArenaOptions } from '../arena/arena.js';
import { compare } from '../arena/compare.js';
import { evaluate } from '../arena/evaluate.js';
import { Game } from '../env/game.js';
import { compact } from '../input/count.js';
import { plain } from '../input/plain.js';
import { isModuleFile } from '../io/user-module.js';
import { bestOf, readPast } from '../models/files/past.js';
import { firstTable } from '../training/config.js';
import { pathOf } from '../training/files.js';
import { batchAdvice } from '../training/ppo/batch.js';
import { readCheckpoint } from '../training/run/checkpoint.js';
import type { RunControls, TrainResult } from '../training/run/loop.js';
import { untilInterrupted } from './interrupt.js';
import { printGrowth, printStandings } from './print-standings.js';
import {
  note,
  ownCommand,
  percent,
  percentRange,
  points,
  progressBar,
  say,
  shellWord,
  withProgress,
} from './print.js';

/** Most of what an agent learns of its opponents, it has learned by this game. */
const SERIES_SHOWN = 3;

/** Shows a run's progress on stderr, and saves it on Ctrl-C. An unfinished run fails, saying how to resume it. */
export async function watchTraining<Run extends TrainResult>(
  run: (controls: RunControls) => Promise<Run>,
): Promise<Run> {
  const bar = progressBar({
    format: '{bar} {percentage}% | {speed} steps/s | {eta_formatted} left | {strength}',
    barsize: 16,
    etaBuffer: 100,
    noTTYOutput: true,
    notTTYSchedule: 5000,
  });
  const onStart: RunControls['onStart'] = ({ folder, config, steps, kept }) => {
    note(`Training in ${folder}, from ${compact(steps)} to ${compact(config.steps)} steps.`);
    if (kept) note(`The model that it finished with is kept as ${kept}.`);
    // A run that has begun can no longer change its batch.
    const advice = steps === 0 && batchAdvice(config);
    if (advice) note(advice);
    bar.start(config.steps, Math.min(steps, config.steps), { speed: '–', strength: '' });
  };
  let speed = 0;
  const onProgress: RunControls['onProgress'] = ({ iteration, steps, stepsPerSecond, winShares }) => {
    speed += (stepsPerSecond - speed) * (speed === 0 ? 1 : 0.1);
    const shares = Object.entries(winShares ?? {}).map(
      ([name, share]) => `${percent(share)} vs ${plain(name)}`,
    );
    bar.update(Math.min(steps, bar.getTotal()), {
      speed: compact(speed),
      // The first evaluation is of a network that has learned next to nothing.
      ...(winShares && iteration > 1 && { strength: shares.join(', ') }),
    });
  };
  const result = await untilInterrupted((signal) => run({ signal, onStart, onProgress })).finally(() =>
    bar.stop(),
  );
  if (result.finished) return result;
  const timeout = timeoutSchema.parse(undefined);
  const resume = `${ownCommand()} train --resume ${shellWord(result.folder)}${timeout === DEFAULT_TIMEOUT ? '' : ` --timeout ${timeout}`}`;
  throw new Error(
    `stopped and saved at ${compact(result.steps)} steps. The model is in ${result.folder}. To continue:\n  ${resume}`,
  );
}

/** Points to the run's best earlier model, if that is clearly ahead of its last on deals that did not pick it. */
async function printBest({ folder, steps }: TrainResult, terms: ArenaOptions): Promise<void> {
  const best = bestOf(readPast(folder));
  if (!best || best.steps === steps) return;
  const { verdict, difference, interval } = await withProgress('games', (onProgress) =>
    compare({ ...terms, agents: [`${folder}@best`, folder], onProgress }),
  );
  if (verdict !== 'better') return;
  say(
    `${folder}@best, from ${compact(best.steps)} steps, is stronger: ${points(difference)} points (${percentRange(interval)}).`,
  );
}

/** Where the run found its encoder. It may have begun in another working directory. */
async function encoderFile({ folder, config }: TrainResult): Promise<string> {
  return relative('.', pathOf((await readCheckpoint(folder)).state, config.encoder));
}

/** Prints how a finished run does against the baselines, and the commands that put it to use. */
export async function printRun(run: TrainResult, workers?: number): Promise<void> {
  const { folder, config, steps } = run;
  const table = firstTable(config);
  const terms = { ...table, hiddenChips: config.hiddenChips, deals: 500, workers };
  const series = Math.min(config.series, SERIES_SHOWN);
  say(`Saved in ${folder} after ${compact(steps)} steps.`);
  note('Evaluating it against the baselines.');
  const { results } = await withProgress('games', (onProgress) =>
    evaluate({ ...terms, agent: folder, series, deals: series > 1 ? 300 : 500, onProgress }),
  );
  say(`Alone against copies of each baseline, where an equal share is ${percent(1 / table.players)}:`);
  printStandings('opponent', results);
  printGrowth('opponent', results);
  await printBest(run, terms);

  const { history: _, ...position } = Game.deal({ ...table, seed: 1 }).position();
  const encoder = isModuleFile(config.encoder) ? ` --encoder ${shellWord(await encoderFile(run))}` : '';
  say('Serve it:', `  ${ownCommand()} serve --model ${shellWord(`me=${folder}`)}${encoder}`);
  say(
    'Ask it for a move:',
    `  curl http://127.0.0.1:8080/v1/act -d ${shellWord(JSON.stringify({ position }))}`,
  );
}
