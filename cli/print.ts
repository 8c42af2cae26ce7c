import Table from 'cli-table3';

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

/** A difference in win share, in percentage points and with its sign. */
export function points(difference: number): string {
  return `${difference < 0 ? '' : '+'}${(100 * difference).toFixed(1)}`;
}

export function percentRange([low, high]: readonly [number, number]): string {
  return `${(100 * low).toFixed(1)} to ${(100 * high).toFixed(1)}`;
}

/** A user's text without the control characters that a terminal would obey. */
export function plain(text: string): string {
  return text.replace(/\p{Cc}/gu, '\ufffd');
}

/** Prints a table whose first column is text and whose other columns are figures. */
export function printTable(head: string[], rows: readonly (readonly (string | number)[])[]): void {
  const table = new Table({
    head: head.map(plain),
    colAligns: head.map((_, column) => (column === 0 ? 'left' : 'right')),
    style: { head: [], border: [], compact: true },
  });
  for (const row of rows) table.push(row.map((cell) => plain(String(cell))));
  console.log(table.toString());
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** One argument of a command that the user is meant to paste into a shell. */
export function shellWord(text: string): string {
  if (/^[\w./:=@+,-]+$/.test(text)) return text;
  return process.platform === 'win32' ? `"${text}"` : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
