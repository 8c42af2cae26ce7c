import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createEncoder, ENCODER_NAMES, encoderSpecFor } from '../../../env/encoders/index.js';
import { NoThanksEnv } from '../../../env/index.js';
import { resolveRules } from '../../../env/rules.js';
import { packageFile } from '../../../io/package-files.js';

const page = readFileSync(packageFile('docs', 'observations.md'), 'utf8');

function rowsUnder(heading: string) {
  const section = page.split(/^## /m).find((text) => text.startsWith(heading))!;
  const rows = section.split('\n').filter((line) => /^\| \d/.test(line));
  return rows.map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}

/** Spells out the rows: an index for each seat N, the last being seat 2, and a range for the cards C. */
function documented(heading: string) {
  return rowsUnder(heading).flatMap(([indices, pattern, , hidden]) =>
    indices.split(', ').flatMap((range, column, columns) => {
      const seat = 3 - columns.length + column;
      const [first, last = first] = range.split('–').map(Number);
      return Array.from({ length: last - first + 1 }, (_, offset) => ({
        index: first + offset,
        name: pattern
          .slice(1, -1)
          .replace('N.', `${seat}.`)
          .replace(/C$/, `${3 + offset}`),
        secret: hidden === 'yes' || (hidden === 'others' && seat > 0),
      }));
    }),
  );
}

const PREFIXES = { planes: [], derived: [], habits: ['derived'], combined: ['derived', 'habits'] };

test.each(ENCODER_NAMES)('the table of %s gives every index its name and secrecy', (name) => {
  const { features } = createEncoder(encoderSpecFor(name, [resolveRules(3)]));
  const rows = [...PREFIXES[name], name].flatMap((part) => documented(`\`${part}\``));
  expect(rows.sort((a, b) => a.index - b.index)).toEqual(
    features.map((feature, index) => ({ index, name: feature.name, secret: feature.secret })),
  );
});

test('the table of sizes is true', () => {
  const sizes = [3, 4, 5, 6, 7].map((players) => [
    players,
    ...ENCODER_NAMES.map(
      (observation) => new NoThanksEnv({ players, observation }).observationSpace.shape[0],
    ),
  ]);
  expect(rowsUnder('Sizes').map((row) => row.map(Number))).toEqual(sizes);
});
