import { appendFileSync, closeSync, fsyncSync, openSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile, unwritable } from '../../io/atomic-file.js';
import type { LogMarks } from './checkpoint.js';
import type { FolderLock } from './lock.js';
import { linesOf, type Metrics, METRICS_FILE, readLog } from './metrics.js';
import { eventsFileIn, openingRecord, scalarsRecord, soundLength } from './tensorboard.js';

/** A file that only grows, once it has been cut to `length`. */
class LogFile {
  private readonly descriptor: number;

  constructor(
    private readonly path: string,
    public length: number,
  ) {
    this.descriptor = this.attempt(() => openSync(path, 'a'));
    this.attempt(() => truncateSync(path, length));
  }

  append(bytes: Buffer): void {
    this.attempt(() => appendFileSync(this.descriptor, bytes));
    this.length += bytes.length;
  }

  flush(): void {
    this.attempt(() => fsyncSync(this.descriptor));
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private attempt<Result>(operation: () => Result): Result {
    try {
      return operation();
    } catch (error) {
      throw unwritable(this.path, error);
    }
  }
}

const LEARNING = [
  'policyLoss',
  'valueLoss',
  'entropy',
  'kl',
  'clipFraction',
  'explainedVariance',
  'learningRate',
] as const;

/** A run's metrics, as JSON Lines and as TensorBoard events. */
export class Logs {
  private constructor(
    private readonly lock: FolderLock,
    private readonly lines: LogFile,
    private readonly events: LogFile,
    private seconds: number,
  ) {}

  /** Opens the logs as they were at a save, which was made after `iteration`. */
  static async open(lock: FolderLock, marks: LogMarks, iteration: number): Promise<Logs> {
    const files = [METRICS_FILE, await eventsFileIn(lock.folder)];
    const [metricsPath, eventsPath] = files.map((file) => join(lock.renew(), file));
    // By what the lines say, since git or an editor may have moved every byte.
    const lines = linesOf(await readLog(metricsPath), metricsPath);
    const kept = lines.filter((line) => Number(/"iteration":\s*(\d+)/.exec(line)?.[1]) <= iteration);
    const bytes = Buffer.from(kept.map((line) => `${line}\n`).join(''));
    await replaceFile(metricsPath, bytes);
    const eventsBytes = soundLength((await readLog(eventsPath)).subarray(0, marks.eventsBytes));
    const events = new LogFile(eventsPath, eventsBytes);
    if (eventsBytes === 0) events.append(openingRecord());
    return new Logs(lock, new LogFile(metricsPath, bytes.length), events, marks.seconds);
  }

  write(metrics: Metrics): void {
    this.lock.renew();
    this.seconds = metrics.seconds;
    this.lines.append(Buffer.from(`${JSON.stringify(metrics)}\n`));
    this.events.append(
      scalarsRecord(metrics.steps, [
        ...LEARNING.map(
          (name) => [`${metrics.response ? 'response' : 'learning'}/${name}`, metrics[name]] as const,
        ),
        ...Object.entries(metrics.terms ?? {}).map(([name, mean]) => [`terms/${name}`, mean] as const),
        ['speed/stepsPerSecond', metrics.stepsPerSecond],
        ...Object.entries(metrics.winShares ?? {}).map(
          ([name, share]) => [`winShare/${name}`, share] as const,
        ),
      ]),
    );
  }

  /** Puts the logs on disk, and says how far they go. */
  mark(): LogMarks {
    this.lines.flush();
    this.events.flush();
    return { seconds: this.seconds, eventsBytes: this.events.length };
  }

  close(): void {
    this.lines.close();
    this.events.close();
  }
}
