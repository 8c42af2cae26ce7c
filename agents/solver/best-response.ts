import { type Position, positionOf } from '../../env/position.js';
import type { Rules } from '../../env/rules.js';
import { Table } from '../../env/table.js';
import { type Choose, Induction } from './solver.js';

/** How many positions before a flip are worked on at a time. Each leads to some tens of choices. */
const BATCH = 50;

/** How often an agent takes: at a table, or in each of many positions if it answers in its own time. */
export type TakeChances = { at(table: Table): number } | { of(positions: Position[]): Promise<number[]> };

/**
 * By seat, the win share of a best response in that seat to copies of an agent in the others, where seat 0 starts.
 * One induction serves all seats: a seat's own value is the better of its two moves, and the others' values follow
 * the agent's move. So the agent is asked about each position once.
 * `onBatch` is told how far the work has got.
 */
export async function bestResponses(
  rules: Rules,
  chances: TakeChances,
  onBatch: (done: number, all: number) => Promise<void>,
): Promise<number[]> {
  // Every position is reached whatever the agent does, so a first pass without it finds them all.
  const induction = new Induction(new Table(rules), (take) => take);
  let values = induction.revalue();
  const keys = [...induction.memo.keys()];
  const [beforeFlip, shown] = [new Table(rules), new Table(rules)];

  const respondTo =
    (takeChance: (table: Table) => number): Choose =>
    (take, pass, seat, card, tokens) => {
      shown.copyFrom(beforeFlip).flip(card);
      shown.chips.set(induction.table.chips);
      shown.tokens = tokens;
      shown.player = seat;
      const chance = takeChance(shown);
      const mixed = take.map((value, index) => chance * value + (1 - chance) * pass[index]);
      mixed[seat] = Math.max(take[seat], pass[seat]);
      return mixed;
    };

  const revalue = (batch: readonly string[], takeChance: (table: Table) => number): void => {
    induction.choose = respondTo(takeChance);
    for (const key of batch) {
      induction.recall(key);
      beforeFlip.copyFrom(induction.table);
      values = induction.revalue();
    }
  };

  for (let done = 0; done < keys.length; done += BATCH) {
    await onBatch(done, keys.length);
    const batch = keys.slice(done, done + BATCH);
    if ('at' in chances) {
      revalue(batch, (table) => chances.at(table));
    } else {
      // The choices come in the same order each time: once to collect them, and again with their answers.
      const positions: Position[] = [];
      revalue(batch, (table) => positions.push(positionOf(table)));
      const answers = await chances.of(positions);
      let next = 0;
      revalue(batch, () => answers[next++]);
    }
  }
  // The start of the game comes last.
  return values.slice(0, rules.players);
}
