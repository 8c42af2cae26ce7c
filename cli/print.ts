import { basename } from 'node:path';
import progress, { type Options, SingleBar } from 'cli-progress';
import Table from 'cli-table3';
import { plain, plainJson } from '../input/plain.js';

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

/** A difference in win share, in percentage points and with its sign. */
export function points(difference: number): string {
  return `${difference < 0 ? '' : '+'}${(100 * difference).toFixed(1)}`;
}

/** A win share with the furthest that its interval reaches, as in `41.2% ±1.3`. */
export function withReach({
  winShare,
  interval,
}: {
  winShare: number;
  interval: readonly number[] | null;
}): string {
  if (!interval) return percent(winShare);
  const reach = Math.max(winShare - interval[0], interval[1] - winShare);
  return `${percent(winShare)} ±${(100 * reach).toFixed(1)}`;
}

export function percentRange([low, high]: readonly [number, number]): string {
  return `${(100 * low).toFixed(1)} to ${(100 * high).toFixed(1)}`;
}

/** Prints lines of a result. Users' text may be put in them as it is. */
export function say(...lines: string[]): void {
  console.log(lines.map(plain).join('\n'));
}

/** Like `say`, for what is no part of the result, and so goes to stderr. */
export function note(...lines: string[]): void {
  console.error(lines.map(plain).join('\n'));
}

export function warn(warning: string): void {
  note(`warning: ${warning}`);
}

export type Rows = readonly (readonly (string | number)[])[];

/** A table whose first column is text and whose other columns are figures. Text longer than `textWidth` is wrapped. */
export function tableText(head: string[], rows: Rows, textWidth?: number): string {
  const table = new Table({
    head: head.map(plain),
    colAligns: head.map((_, column) => (column === 0 ? 'left' : 'right')),
    style: { head: [], border: [], compact: true },
    ...(textWidth && { colWidths: [textWidth + 2], wordWrap: true, wrapOnWordBoundary: false }),
  });
  for (const row of rows) table.push(row.map((cell) => plain(String(cell))));
  return table.toString();
}

export function printTable(head: string[], rows: Rows): void {
  console.log(tableText(head, rows));
}

const COLUMNS = 100;

/** That of its top border. */
function widthOf(table: string): number {
  return table.indexOf('\n');
}

export function fits(table: string): boolean {
  return widthOf(table) <= COLUMNS;
}

/** Prints a table within `COLUMNS`, by wrapping the names in its first column. */
export function printFitted(head: string[], rows: Rows): void {
  const whole = tableText(head, rows);
  const excess = widthOf(whole) - COLUMNS;
  const nameWidth = whole.indexOf('┬') - '┌──'.length;
  console.log(excess > 0 ? tableText(head, rows, nameWidth - excess) : whole);
}

export function printJson(value: unknown): void {
  console.log(plainJson(JSON.stringify(value, null, 2)));
}

/** One argument of a command that the user is meant to paste into a shell. */
export function shellWord(text: string): string {
  if (/^[\w./:=@+,-]+$/.test(text)) return text;
  return process.platform === 'win32' ? `"${text}"` : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** This program, as the user would type it again. */
export function ownCommand(): string {
  if (process.env.npm_execpath) return 'npx nothanks';
  return basename(process.argv[1]) === 'nothanks' ? 'nothanks' : `node ${shellWord(process.argv[1])}`;
}

/** The library's own rounding would print `14m60s`, and it gives a word for a time that it cannot yet estimate. */
export function formatTime(seconds: number, options: Options): string {
  if (!Number.isFinite(seconds)) return '?';
  const unit = seconds > 3600 ? 60 : seconds > 10 ? 5 : 1;
  return progress.Format.TimeFormat(unit * Math.round(seconds / unit), options, 1);
}

/** A bar on stderr. It changes no terminal setting that Ctrl-C would leave behind. */
export function progressBar(options: Options): SingleBar {
  return new SingleBar({ linewrap: true, formatTime, ...options });
}

/**
 * Calls `work` with a way to tell how many `things` are done, and who holds them up. That shows as a bar if stderr is
 * a terminal.
 */
export async function withProgress<Result>(
  things: string,
  work: (onProgress?: (done: number, all: number, slowest?: string) => void) => Promise<Result>,
): Promise<Result> {
  if (!process.stderr.isTTY) return work();
  const format = `{bar} {value} of {total} ${things}, {eta_formatted} left{note}`;
  const bar = progressBar({ format, barsize: 20, clearOnComplete: true, etaBuffer: 200 });
  const onProgress = (done: number, all: number, slowest?: string): void => {
    const payload = { note: slowest ? `, held up by ${plain(slowest)}` : '' };
    if (bar.isActive && bar.getTotal() === all) bar.update(done, payload);
    else bar.start(all, done, payload);
  };
  return work(onProgress).finally(() => bar.stop());
}
