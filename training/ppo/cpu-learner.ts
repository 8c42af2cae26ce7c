import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { packageFile } from '../../io/package-files.js';
import { withoutSecrets } from '../../io/secrets.js';
import type { LeagueState, LearnerState, TrainerState } from '../state.js';
import type { Iteration, Learner } from './learner.js';
import { STATISTICS } from './loss.js';
import type { Replica } from './replica.js';
import type { Schedule } from './schedule.js';
import { formTeam, type Team } from './team.js';

function total<Key extends string>(rows: readonly Record<Key, number>[], key: Key): number {
  return rows.reduce((sum, row) => sum + row[key], 0);
}

/** A worker thread that keeps its `Replica` between requests, which a pool of interchangeable workers could not. */
class Thread {
  private readonly worker: Worker;
  private readonly replies: AsyncIterator<unknown[]>;
  private readonly loaded: Promise<unknown>;
  private isBusy = false;

  constructor(state: TrainerState, team: Team) {
    // The caller's own flags, such as --input-type, are not meant for this file.
    const options = { workerData: { state, team }, execArgv: [], env: withoutSecrets(), stdout: true };
    this.worker = new Worker(packageFile('dist', 'training', 'ppo', 'worker.js'), options);
    // What a bot prints must not mix with a command's results.
    this.worker.stdout.on('data', (text: Buffer) => process.stderr.write(text));
    this.replies = on(this.worker, 'message', { close: ['exit'] });
    this.loaded = this.reply();
  }

  async started(): Promise<void> {
    await this.loaded;
    await this.reply();
  }

  ask(method: keyof Replica, args: unknown[] = []): Promise<unknown> {
    this.worker.postMessage({ method, args });
    return this.reply();
  }

  async stop(): Promise<void> {
    // Node 20 can abort the whole process if a thread is stopped while it loads its modules.
    await Promise.allSettled([this.loaded]);
    if (!this.isBusy) await Promise.allSettled([this.ask('close')]);
    await this.worker.terminate();
  }

  private async reply(): Promise<unknown> {
    this.isBusy = true;
    const reply = await this.replies.next();
    if (reply.done) throw new Error('a training worker exited');
    this.isBusy = false;
    return reply.value[0];
  }
}

/**
 * PPO on worker threads. The caller's thread plays no game, so it hears a signal and can stop the run whatever a
 * user's bot, encoder or reward is doing.
 */
export class CpuLearner implements Learner {
  weights: Float32Array;
  /** Settles once every thread has loaded the user's parts and dealt its games. */
  readonly started: Promise<unknown>;
  private readonly threads: readonly Thread[];

  constructor(start: TrainerState, workers: number) {
    const { config } = start;
    // libtensorflow has threads of its own, and wants its batches whole.
    const shards = config.backend === 'tensorflow' ? 1 : config.ppo.shards;
    const state = {
      ...start,
      config: { ...config, ppo: { ...config.ppo, shards } },
      shards: start.shards.length === shards ? start.shards : [],
    };
    const count = Math.min(workers, shards);
    this.weights = state.weights;
    this.threads = formTeam(count, shards, state.weights.length).map((team) => new Thread(state, team));
    this.started = Promise.all(this.threads.map((thread) => thread.started()));
  }

  async iterate(iteration: number, schedule: Schedule, progress: number): Promise<Iteration> {
    const reports = await this.all('iterate', iteration, schedule, progress);
    const [{ phases, weights, tallies }] = reports;
    const shards = reports.flatMap((report) => report.shards);
    const samples = total(shards, 'samples');
    const statistics = STATISTICS.map((name, at) => [
      name,
      shards.reduce((sum, { sums }) => sum + sums[at], 0) / samples,
    ]);
    const terms = new Map<string, number>();
    for (const [name, sum] of shards.flatMap((shard) => [...shard.terms]))
      terms.set(name, (terms.get(name) ?? 0) + sum / samples);
    this.weights = weights;
    return {
      steps: total(shards, 'steps'),
      games: total(shards, 'games'),
      statistics: Object.fromEntries(statistics) as Iteration['statistics'],
      terms: Object.fromEntries(terms),
      explainedVariance:
        1 - total(shards, 'errorVariance') / Math.max(total(shards, 'returnVariance'), 1e-12),
      tallies: tallies.map((_, style) => {
        const byThread = reports.map((report) => report.tallies[style]);
        return { games: total(byThread, 'games'), wins: total(byThread, 'wins') };
      }),
      phases,
    };
  }

  async setLeague(league: LeagueState): Promise<void> {
    await this.all('setLeague', league);
  }

  async save(): Promise<LearnerState> {
    const saved = await this.all('save');
    return {
      ...saved[0],
      weights: this.weights,
      shards: saved.flatMap(({ shards }) => shards),
    };
  }

  async stop(): Promise<void> {
    await Promise.all(this.threads.map((thread) => thread.stop()));
  }

  /** Calls a method of every `Replica`, and gives the replies in the order of the threads, and so of the shards. */
  private all<Method extends keyof Replica>(
    method: Method,
    ...args: Parameters<Replica[Method]>
  ): Promise<ReturnType<Replica[Method]>[]> {
    return Promise.all(
      this.threads.map((thread) => thread.ask(method, args) as Promise<ReturnType<Replica[Method]>>),
    );
  }
}
