import { compact } from '../input/count.js';
import type { RunControls, TrainResult } from '../training/run/loop.js';
import { untilInterrupted } from './interrupt.js';
import { ownCommand, percent, plain, progressBar, shellWord } from './print.js';

export { ownCommand };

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
  const onStart: RunControls['onStart'] = ({ folder, config, steps }) => {
    console.error(`Training in ${plain(folder)}, from ${compact(steps)} to ${compact(config.steps)} steps.`);
    bar.start(config.steps, Math.min(steps, config.steps), { speed: '–', strength: '' });
  };
  let speed = 0;
  const onProgress: RunControls['onProgress'] = ({ steps, stepsPerSecond, winShares }) => {
    speed += (stepsPerSecond - speed) * (speed === 0 ? 1 : 0.1);
    const shares = Object.entries(winShares ?? {}).map(
      ([name, share]) => `${percent(share)} vs ${plain(name)}`,
    );
    bar.update(Math.min(steps, bar.getTotal()), {
      speed: compact(speed),
      ...(winShares && { strength: shares.join(', ') }),
    });
  };
  const result = await untilInterrupted((signal) => run({ signal, onStart, onProgress })).finally(() =>
    bar.stop(),
  );
  if (result.finished) return result;
  const resume = `${ownCommand()} train --resume ${shellWord(result.folder)}`;
  throw new Error(
    `stopped and saved at ${compact(result.steps)} steps. The model is in ${result.folder}. To continue:\n  ${resume}`,
  );
}
