import { Table } from '../env/table.js';
import { TAKE_LOGIT } from '../models/heads.js';
import { fixedLimit, type LimitRange } from './fixed-limit.js';
import { type Example, fitLogistic, predict } from './logistic-regression.js';
import type { NetworkPolicy } from './network.js';

/** How likely an opponent is to take, given the network's own logit of taking in their place. */
export type Reading = (table: Table, logit: number) => number;

/** The reading of an opponent who has so far made every move that the network would have. */
export const COPY: Reading = (_, logit) => +(logit > 0);

function withinLimit({ paid, refused }: LimitRange): Reading {
  return (table) => Math.max(0, Math.min(1, (refused - table.price()) / (refused - paid)));
}

/** The weights of a stranger not yet seen: mostly like the network, and drawn by a low price and by tokens. */
const PRIOR = [3, 0, -1, 1, 0, 0, 0];
const PRIOR_PRECISION = 0.1;

function featuresOf(table: Table, logit: number): number[] {
  const price = table.price();
  return [
    Math.max(-2, Math.min(2, logit / 4)),
    1,
    price / 8,
    table.tokens / 4,
    3 / (table.chips[table.player] + 1),
    table.cardsLeft / 24,
    +(price <= 0),
  ];
}

/** Plays the table's history again, and shows `visit` each move that was a real choice, before it is made. */
export function revisitChoices(table: Table, visit: (past: Table, took: boolean) => void): void {
  const { players, takenCount, takenCards, takenTokens } = table;
  const opener = takenCount > 0 ? table.owner[takenCards[0]] - takenTokens[0] : table.player - table.tokens;
  const past = new Table(table.rules, ((opener % players) + players) % players);
  for (let turn = 0; turn <= takenCount; turn++) {
    const taken = turn < takenCount;
    past.flip(taken ? takenCards[turn] : table.card);
    while (past.tokens < (taken ? takenTokens[turn] : table.tokens)) {
      visit(past, false);
      past.pass();
    }
    if (!taken) return;
    if (!past.forced) visit(past, true);
    past.take();
  }
}

/** By seat: a reading of each of the mover's opponents, fitted to their moves. With no history, all are copies. */
export function readOpponents(table: Table, network: NetworkPolicy): Reading[] {
  const seats = Array.from({ length: table.players }, () => ({ examples: [] as Example[], differs: false }));
  if (table.hasHistory) {
    revisitChoices(table, (past, took) => {
      if (past.player === table.player) return;
      const logit = network.evaluate(past)[TAKE_LOGIT];
      seats[past.player].examples.push({ features: featuresOf(past, logit), outcome: took });
      seats[past.player].differs ||= took !== logit > 0;
    });
  }
  return seats.map(({ examples, differs }, seat): Reading => {
    if (!differs) return COPY;
    const range = fixedLimit(table, seat);
    if (range) return withinLimit(range);
    const weights = fitLogistic(examples, PRIOR, PRIOR_PRECISION);
    return (at, logit) => predict(weights, featuresOf(at, logit));
  });
}
