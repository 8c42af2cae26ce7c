import { appendFileSync, closeSync, fsyncSync, openSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile, unwritable } from '../../io/atomic-file.js';
import type { LogMarks } from './checkpoint.js';
import { EVENTS_FILE, type Metrics, METRICS_FILE, parseMetrics, readLog } from './metrics.js';
import { openingRecord, scalarsRecord, soundLength } from './tensorboard.js';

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

/**
 * Leaves the records up to `iteration` at the start of the file, and gives their length. It goes by what the records
 * say, since an editor, git or a broken copy may have moved every byte.
 */
async function rewindMetrics(path: string, iteration: number): Promise<number> {
  const file = await readLog(path);
  const records = parseMetrics(file, path);
  const kept = records.filter(({ metrics }) => metrics && metrics.iteration <= iteration);
  const bytes = Buffer.from(kept.map(({ text }) => `${text}\n`).join(''));
  if (!bytes.equals(file.subarray(0, bytes.length))) await replaceFile(path, bytes);
  return bytes.length;
}

/** A run's metrics, as JSON Lines and as TensorBoard events. */
export class Logs {
  private constructor(
    private readonly lines: LogFile,
    private readonly events: LogFile,
    private seconds: number,
  ) {}

  /** Opens the logs as they were at a save, which was made after `iteration`. */
  static async open(folder: string, marks: LogMarks, iteration: number): Promise<Logs> {
    const [metricsPath, eventsPath] = [join(folder, METRICS_FILE), join(folder, EVENTS_FILE)];
    const metricsBytes = await rewindMetrics(metricsPath, iteration);
    const eventsBytes = soundLength((await readLog(eventsPath)).subarray(0, marks.eventsBytes));
    const events = new LogFile(eventsPath, eventsBytes);
    if (eventsBytes === 0) events.append(openingRecord());
    return new Logs(new LogFile(metricsPath, metricsBytes), events, marks.seconds);
  }

  write(metrics: Metrics): void {
    this.seconds = metrics.seconds;
    this.lines.append(Buffer.from(`${JSON.stringify(metrics)}\n`));
    this.events.append(
      scalarsRecord(metrics.steps, [
        ...LEARNING.map(
          (name) => [`${metrics.response ? 'response' : 'learning'}/${name}`, metrics[name]] as const,
        ),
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
    return { seconds: this.seconds, metricsBytes: this.lines.length, eventsBytes: this.events.length };
  }

  close(): void {
    this.lines.close();
    this.events.close();
  }
}
