import { appendFileSync, closeSync, fstatSync, fsyncSync, openSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { unwritable } from '../../io/atomic-file.js';
import type { LogMarks } from './checkpoint.js';
import { EVENTS_FILE, type Metrics, METRICS_FILE } from './metrics.js';
import { openingRecord, scalarsRecord } from './tensorboard.js';

/** A file that only grows, opened at the length that the last save knew. */
class LogFile {
  private readonly descriptor: number;
  length: number;

  constructor(
    private readonly path: string,
    savedLength: number,
  ) {
    this.descriptor = this.attempt(() => openSync(path, 'a'));
    this.length = Math.min(savedLength, fstatSync(this.descriptor).size);
    this.attempt(() => truncateSync(path, this.length));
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
  private readonly lines: LogFile;
  private readonly events: LogFile;
  private seconds: number;

  constructor(folder: string, marks: LogMarks) {
    this.seconds = marks.seconds;
    this.lines = new LogFile(join(folder, METRICS_FILE), marks.metricsBytes);
    this.events = new LogFile(join(folder, EVENTS_FILE), marks.eventsBytes);
    if (this.events.length === 0) this.events.append(openingRecord());
  }

  write(metrics: Metrics): void {
    this.seconds = metrics.seconds;
    this.lines.append(Buffer.from(`${JSON.stringify(metrics)}\n`));
    this.events.append(
      scalarsRecord(metrics.steps, [
        ...LEARNING.map((name) => [`learning/${name}`, metrics[name]] as const),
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
