import { expect, test } from 'vitest';
import { TableReader, TableWriter } from '../../agents/external/table-lines.js';
import { shownPosition } from '../../env/agent.js';
import { Random } from '../../env/random.js';
import { resolveRules } from '../../env/rules.js';
import { Series } from '../../env/series.js';
import type { Hidden, Table } from '../../env/table.js';

/** Shows `see` every table of a series of random moves. */
function playSeries(random: Random, hidden: Hidden | undefined, see: (table: Table) => void) {
  const rich = { minCard: 55, maxCard: 60, removed: 1, chips: 100, excluded: [57] };
  const rules = resolveRules(3 + random.below(5), random.pick([rich, 'standard', 'tactical'] as const));
  const series = new Series(rules);
  series.begin({ rules, seats: [], games: 3, totals: true, temperature: 0 }, random);
  while (!series.isLastGame) {
    series.deal(random);
    const { table } = series.game;
    while (!table.over) {
      see(table.seenBy(table.player, hidden));
      series.move(table.forced || random.chance(rules.chips === 100 ? 0.01 : 0.4));
    }
  }
}

test.each([undefined, 'history', 'chips'] as const)(
  'a line gives the position that is shown with %s hidden',
  (hidden) => {
    const [random, writer, reader] = [new Random(5), new TableWriter(), new TableReader()];
    for (let round = 0; round < 6; round++) {
      playSeries(random, hidden, (table) => {
        const seed = random.below(2 ** 30 + 9999);
        const line = Buffer.from(writer.write({ table, seed, slot: 70_000 * (round % 2) })).toString();
        expect(`${line.split('\n').length} ${JSON.stringify(reader.read(line))}`).toBe(
          `1 ${JSON.stringify([shownPosition(table), seed])}`,
        );
      });
    }
  },
);

test('an earlier game is sent once', () => {
  const writer = new TableWriter();
  let longLines = 0;
  playSeries(new Random(1), undefined, (table) => {
    const turn = { table, seed: 0, slot: 0 };
    if (writer.write(turn).length > writer.write(turn).length) longLines++;
    if (table.earlier.length > 0)
      expect(writer.write(turn).length).toBe(
        new TableWriter().write(turn).length - 4 * table.rules.played * table.earlier.length,
      );
  });
  expect(longLines).toBe(2);
});

test('a line tells nothing of a history that is hidden', () => {
  playSeries(new Random(2), 'history', (table) => {
    const other = table.clone();
    other.takenCards.subarray(0, other.takenCount).reverse();
    other.takenTokens.fill(9);
    const [line, otherLine] = [table, other].map((one) =>
      new TableWriter().write({ table: one, seed: 0, slot: 0 }),
    );
    expect(line).toBe(otherLine);
  });
});
