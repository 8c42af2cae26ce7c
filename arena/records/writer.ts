import { type FileHandle, open, rename, rm, stat } from 'node:fs/promises';
import { codeOf, InputError } from '../../input/errors.js';
import { TEMPORARY_SUFFIX, unwritable } from '../../io/atomic-file.js';
import { pack } from '../../io/msgpack.js';
import { type GameRecord, RECORD_FORMAT, RECORD_VERSION } from './format.js';

/** Streams games to a file. A new file grows in place, and an old one is replaced only by a complete one. */
export class RecordWriter {
  private games = 0;

  private constructor(
    private readonly file: FileHandle,
    private readonly path: string,
    /** Where the games go until they are complete. */
    private readonly draft: string,
  ) {}

  static async open(path: string, overwrite: boolean): Promise<RecordWriter> {
    const existing = await stat(path).catch(() => undefined);
    if (existing && !existing.isFile())
      throw new InputError(`cannot write ${path}: it is not a regular file`);
    if (existing && !overwrite)
      throw new InputError(
        `${path} already exists: choose another name, or ask to overwrite it (--overwrite)`,
      );
    const draft = existing ? `${path}.${process.pid}${TEMPORARY_SUFFIX}` : path;
    const file = await open(draft, 'wx').catch((error: unknown) => {
      throw new InputError(
        unwritable(path, codeOf(error) === 'ENOENT' ? 'its folder does not exist' : error).message,
      );
    });
    return new RecordWriter(file, path, draft);
  }

  async write(records: readonly GameRecord[]): Promise<void> {
    const header = this.games === 0 ? [{ format: RECORD_FORMAT, formatVersion: RECORD_VERSION }] : [];
    await this.append([...header, ...records]);
    this.games += records.length;
  }

  /** Marks the file as complete. */
  async finish(): Promise<void> {
    await this.append([{ games: this.games }]);
    await this.file.sync();
    await this.file.close();
    if (this.draft !== this.path) await rename(this.draft, this.path);
  }

  /** After a failure. A new file keeps the games that it has, and an old one stays as it was. */
  async abandon(): Promise<void> {
    await this.file.close();
    if (this.draft !== this.path || this.games === 0) await rm(this.draft, { force: true });
  }

  private async append(values: readonly object[]): Promise<void> {
    await this.file.writeFile(Buffer.concat(values.map(pack))).catch((cause: unknown) => {
      throw unwritable(this.path, cause);
    });
  }
}
