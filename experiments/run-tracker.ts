import { join } from 'node:path';
import type { MatchResult } from '../arena/evaluate.js';
import { messageOf } from '../input/errors.js';
import type { EvalResult } from './evaluation.js';
import type { PlannedRun } from './plan.js';

/** One variant with one seed, as far as it has got. */
export interface SweepRun {
  variant: string;
  seed: number;
  /** An ordinary run's folder, so its path is an agent's name. */
  folder: string;
  status: 'finished' | 'failed' | 'unfinished';
  /** Of a finished run, with intervals over deals. */
  results?: MatchResult[];
  /** Why it failed. */
  error?: string;
}

/** How a sweep tells of its progress. */
export interface SweepListeners {
  /** Called once all is checked and the runs are about to start. Those of an earlier start are `finished`. */
  onStart?: (runs: readonly SweepRun[]) => void;
  /** Called after each iteration of a run in this process, with the share of its steps that it has played. */
  onProgress?: (run: Pick<SweepRun, 'variant' | 'seed'>, share: number) => void;
  /** Called as each run finishes or fails. */
  onRun?: (run: SweepRun) => void;
}

/** Keeps track of how the runs of a sweep end, whoever carries them out. */
export class RunTracker {
  private readonly entries = new Map<PlannedRun, SweepRun>();
  private listeners: SweepListeners = {};

  constructor(
    private readonly folder: string,
    planned: readonly PlannedRun[],
  ) {
    for (const run of planned) this.note(run, { status: 'unfinished' });
  }

  get runs(): SweepRun[] {
    return [...this.entries.values()];
  }

  get unfinished(): PlannedRun[] {
    return [...this.entries].filter(([, { status }]) => status === 'unfinished').map(([run]) => run);
  }

  folderOf(run: PlannedRun): string {
    return join(this.folder, run.name);
  }

  start(listeners: SweepListeners): void {
    this.listeners = listeners;
    listeners.onStart?.(this.runs);
  }

  /** Notes the outcome of `work` on a run: a result finishes it, an error fails it, and nothing leaves it open. */
  async attempt(run: PlannedRun, work: (folder: string) => Promise<EvalResult | void>): Promise<void> {
    await work(this.folderOf(run)).then(
      (evalResult) => evalResult && this.note(run, { status: 'finished', results: evalResult.results }),
      (error: unknown) => this.note(run, { status: 'failed', error: messageOf(error) }),
    );
  }

  private note(run: PlannedRun, outcome: Pick<SweepRun, 'status' | 'results' | 'error'>): void {
    const entry = { variant: run.variant, seed: run.config.seed, folder: this.folderOf(run), ...outcome };
    this.entries.set(run, entry);
    this.listeners.onRun?.(entry);
  }
}
