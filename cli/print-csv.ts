import { stringify } from 'csv-stringify/sync';
import type { Evaluation } from '../arena/evaluate.js';
import type { Standing } from '../arena/match.js';
import type { Tournament } from '../arena/tournament.js';
import { plain } from '../input/plain.js';

type Row = Record<string, string | number | null>;

function figuresOf({ winShare, interval: [low, high], meanScore, games, byGame = [] }: Standing): Row {
  const growth = byGame.map((share, game): [string, number] => [`game${game + 1}`, share]);
  return { winShare, low, high, meanScore, games, ...Object.fromEntries(growth) };
}

function rowsOf(result: Evaluation | Tournament): Row[] {
  if ('results' in result)
    return result.results.map((row) => ({ opponent: row.opponent, ...figuresOf(row) }));
  return [
    ...result.ratings.map((row) => {
      const { agent, msPerMove, checksum } = row;
      return { agent, ...figuresOf(row), msPerMove, checksum, disqualified: null };
    }),
    ...result.disqualified.map(({ agent, cause }) => ({ agent, disqualified: cause })),
  ];
}

/** Prints the rows of a result for a spreadsheet, which is to run none of their text as a formula. */
export function printCsv(result: Evaluation | Tournament): void {
  const text = stringify(rowsOf(result), {
    header: true,
    // Where a comma is the decimal sign, a spreadsheet would start a new cell there.
    quoted_match: ';',
    cast: { string: (value) => ({ value: plain(value), escape_formulas: true }) },
  });
  process.stdout.write(text);
}
