import { type FileHandle, open, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../input/errors.js';
import {
  flush,
  remove,
  removeLeftovers,
  replaceFile,
  TEMPORARY_SUFFIX,
  unwritable,
} from '../../io/atomic-file.js';
import { pack } from '../../io/msgpack.js';
import { type GameRecord, RECORD_FORMAT, RECORD_VERSION } from './format.js';

export interface RecordOptions {
  /** A file to stream the games to, which `readRecords` reads. */
  record?: string;
  /** Whether `record` may replace a file. Default false. */
  overwrite?: boolean;
}

export const recordOptionsSchema = z.object({
  record: z.string().min(1).optional(),
  overwrite: z.boolean().default(false),
});

/** Bytes of the file that belong to one match. The header and the end mark count as matches before and after all. */
interface Span {
  readonly match: number;
  readonly start: number;
  end: number;
  values: number;
}

function create(name: string, path: string): Promise<FileHandle> {
  return open(name, 'wx+').catch((error: unknown) => {
    throw new InputError(unwritable(path, error).message);
  });
}

/**
 * Streams games to a file as they end, and puts them in the order of their matches when all have. A new file begins
 * with its first games and grows in place, so an interruption loses nothing. An old one is replaced only by a
 * complete one.
 */
export class RecordWriter {
  private games = 0;
  private isInPlace = false;
  private readonly spans: Span[] = [];

  private constructor(
    private file: FileHandle,
    private readonly path: string,
    private readonly isNew: boolean,
  ) {}

  static async open(path: string, overwrite: boolean): Promise<RecordWriter> {
    const existing = await stat(path).catch(() => undefined);
    if (existing && !existing.isFile())
      throw new InputError(`cannot write ${path}: it is not a regular file`);
    if (existing && !overwrite)
      throw new InputError(
        `${path} already exists: choose another name, or ask to overwrite it (--overwrite)`,
      );
    await removeLeftovers(dirname(path), basename(path));
    const draft = `${path}.0${TEMPORARY_SUFFIX}`;
    const file = await create(draft, path);
    // An open file needs no name, and without one it goes however the process ends.
    await remove(draft);
    return new RecordWriter(file, path, !existing);
  }

  async write(match: number, records: readonly GameRecord[]): Promise<void> {
    if (this.games === 0) await this.begin(records[0].series ? RECORD_VERSION : 1);
    await this.append(match, records);
    this.games += records.length;
  }

  /** Marks the file as complete, without the games of the `dropped` matches. */
  async finish(dropped: ReadonlySet<number> = new Set()): Promise<void> {
    const lost = this.spans.reduce((sum, { match, values }) => sum + (dropped.has(match) ? values : 0), 0);
    await this.append(Infinity, [{ games: this.games - lost }]);
    const ordered = this.spans.filter(({ match }) => !dropped.has(match)).sort((a, b) => a.match - b.match);
    if (!this.isInPlace || this.spans.some((span, index) => span !== ordered[index]))
      return replaceFile(this.path, this.drain(ordered));
    await flush(this.file);
    await this.file.close();
  }

  /** After a failure. An old file stays as it was, and a new one keeps the games that it has, if they are `wanted`. */
  async abandon(wanted = true): Promise<void> {
    await this.file.close();
    if (this.isInPlace && !(wanted && this.games > 0)) await remove(this.path);
  }

  private async begin(formatVersion: number): Promise<void> {
    if (this.isNew) {
      await this.file.close();
      this.file = await create(this.path, this.path);
      this.isInPlace = true;
    }
    await this.append(-1, [{ format: RECORD_FORMAT, formatVersion }]);
  }

  private async append(match: number, values: readonly object[]): Promise<void> {
    const bytes = Buffer.concat(values.map(pack));
    await this.file.writeFile(bytes).catch((cause: unknown) => {
      throw unwritable(this.path, cause);
    });
    const last = this.spans.at(-1);
    const start = last?.end ?? 0;
    const span = last?.match === match ? last : { match, start, end: start, values: 0 };
    if (span !== last) this.spans.push(span);
    span.end += bytes.length;
    span.values += values.length;
  }

  /** Reads the spans back, and closes the file, which Windows would not replace while it is open. */
  private async *drain(spans: readonly Span[]): AsyncGenerator<Uint8Array> {
    for (const { start, end } of spans) {
      for (let position = start; position < end;) {
        const part = Buffer.alloc(Math.min(end - position, 2 ** 20));
        const { bytesRead } = await this.file.read({ buffer: part, position });
        if (bytesRead === 0) throw new Error('it was cut short meanwhile');
        position += bytesRead;
        yield part.subarray(0, bytesRead);
      }
    }
    await this.file.close();
  }
}
