import type { SingleBar } from 'cli-progress';
import { plain } from '../input/plain.js';
import type { SweepListeners, SweepRun } from '../experiments/run-tracker.js';
import { parseAddress } from '../experiments/queue/connection.js';
import { describeLead, meanWinShare } from '../experiments/ranking.js';
import type { SweepResult } from '../experiments/sweep.js';
import { untilInterrupted } from './interrupt.js';
import {
  fits,
  note,
  ownCommand,
  percent,
  percentRange,
  printFitted,
  progressBar,
  say,
  shellWord,
  tableText,
  withReach,
} from './print.js';

function describe({ variant, seed, results, error }: SweepRun): string {
  const outcome = results ? `mean win share ${percent(meanWinShare({ results }))}` : `failed: ${error}`;
  return plain(`${variant}, seed ${seed}: ${outcome.replaceAll('\n', '; ')}`);
}

function listenersOf(queue: string | undefined, bar: SingleBar): SweepListeners {
  let [ended, total] = [0, 0];
  return {
    onStart(runs) {
      total = runs.length;
      ended = runs.filter(({ status }) => status === 'finished').length;
      note(`Runs to do: ${total - ended} of ${total}.`);
      if (queue === undefined || ended === total) return;
      const url = shellWord(parseAddress(queue).shown);
      note(
        `They wait for workers. Start each, with the password if there is one, as:`,
        `  ${ownCommand()} worker --queue ${url}`,
      );
    },
    onProgress({ variant, seed }, share) {
      if (!bar.isActive) bar.start(1, share, { run: plain(`${variant}, seed ${seed}`) });
      bar.update(share);
    },
    onRun(run) {
      bar.stop();
      note(`[${++ended}/${total}] ${describe(run)}`);
    },
  };
}

/** Tells of a sweep's progress on stderr: a line for each run, and in a terminal a bar for the present one. */
export function watchSweep(
  queue: string | undefined,
  run: (controls: SweepListeners & { signal: AbortSignal }) => Promise<SweepResult>,
): Promise<SweepResult> {
  const bar = progressBar({ format: '{bar} {percentage}% | {run}', barsize: 16, clearOnComplete: true });
  return untilInterrupted((signal) => run({ signal, ...listenersOf(queue, bar) })).finally(() => bar.stop());
}

/** As many as leave room for an opponent's name. */
const VARIANTS_ABREAST = 5;

/** One table if it fits. Otherwise the opponents follow in rows of their own, with the variants by rank. */
function printRanking(ranking: SweepResult['ranking']): void {
  const head = ['variant', 'seeds', 'mean', '95% interval'];
  const opponents = ranking[0].results.map(({ opponent }) => opponent);
  const shares = ranking.map(({ results }) => results.map(withReach));
  const rows = ranking.map(({ variant, seeds, winShare, interval }) => [
    variant,
    seeds.length,
    percent(winShare),
    interval ? percentRange(interval) : 'one seed',
  ]);
  const whole = tableText(
    [...head, ...opponents],
    rows.map((row, rank) => [...row, ...shares[rank]]),
  );
  if (fits(whole)) return console.log(whole);
  printFitted(
    head,
    rows.map((row, rank) => row.with(0, `#${rank + 1} ${row[0]}`)),
  );
  for (let first = 0; first < ranking.length; first += VARIANTS_ABREAST) {
    const ranks = [...ranking.keys()].slice(first, first + VARIANTS_ABREAST);
    printFitted(
      ['opponent', ...ranks.map((rank) => `#${rank + 1}`)],
      opponents.map((opponent, at) => [opponent, ...ranks.map((rank) => shares[rank][at])]),
    );
  }
}

export function printSweep({ ranking, report, runs }: SweepResult): void {
  if (report === null) return;
  const sizes = new Set(ranking.map(({ players }) => players));
  const scale =
    sizes.size === 1
      ? `An equal share is ${percent(1 / ranking[0].players)}.`
      : 'The table sizes differ, so the order is by win share × players.';
  say('Win share alone against copies of each opponent, with 95% intervals over seeds and deals.', scale);
  printRanking(ranking);
  const lead = describeLead(
    ranking.flatMap(({ variant, players }) =>
      runs.flatMap(({ results, ...run }) =>
        results && run.variant === variant ? [{ ...run, results, players }] : [],
      ),
    ),
  );
  if (lead) say(lead);
  say(`Report: ${report}`);
}

/** A sweep fails unless all of its runs have finished. */
export function checkComplete({ runs }: SweepResult): void {
  const finished = runs.filter(({ status }) => status === 'finished').length;
  if (finished === runs.length) return;
  const failures = runs.filter(({ status }) => status === 'failed').map((run) => `\n  ${describe(run)}`);
  throw new Error(
    `${finished} of ${runs.length} runs finished. Start the sweep again to continue with the others.${failures.join('')}`,
  );
}
