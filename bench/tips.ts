import { comesBack } from '../agents/baselines.js';
import { PolicyAgent, Rule } from '../env/agent.js';
import type { Table } from '../env/table.js';

/** A tip, made precise enough to count. */
export interface Tip {
  readonly name: string;
  readonly applies: (table: Table) => boolean;
  /** Whether it says to take. */
  readonly takes: boolean;
}

const HIGH_CARD = 25;
/** A card that would cost an opponent more than this is one that they don't want. */
const UNWANTED = 12;

/** Whether the card joins none of the mover's runs, and would cost them points. */
function startsRun(table: Table): boolean {
  return table.addedPoints(table.player) === table.card && table.price() > 0;
}

function hasManyTokens({ card, tokens }: Table): boolean {
  return 3 * tokens >= card;
}

function opponentWithin({ card, owner, player, players }: Table, distance: number): boolean {
  for (let near = card - distance; near <= card + distance; near++)
    if (owner[near] < players && owner[near] !== player) return true;
  return false;
}

export const TIPS: readonly Tip[] = [
  {
    name: "1. Don't spoil",
    applies: (table) => startsRun(table) && !hasManyTokens(table) && opponentWithin(table, 1),
    takes: false,
  },
  {
    name: '2. Pass it round',
    applies: (table) => table.price() <= 0 && comesBack(table, UNWANTED),
    takes: false,
  },
  {
    name: '3. Take a rich high card',
    applies: (table) =>
      table.card >= HIGH_CARD && startsRun(table) && hasManyTokens(table) && !opponentWithin(table, 2),
    takes: true,
  },
  {
    name: "4. Keep out of others' runs",
    applies: (table) => startsRun(table) && hasManyTokens(table) && opponentWithin(table, 2),
    takes: false,
  },
];

/** What docs/strength.md asks a person to remember. */
export const RULE_OF_THUMB = new PolicyAgent(
  'the rule of thumb',
  new Rule((table) => {
    if (table.price() <= 0 && comesBack(table, UNWANTED)) return 0;
    return +(3 * table.tokens >= table.addedPoints(table.player));
  }),
);
