import { replayHistory } from '../../env/history.js';
import type { Profiles } from '../../env/profiles.js';
import { Table } from '../../env/table.js';
import type { NetworkPolicy } from '../network.js';

/** How likely an opponent is to take, given the network's own logit of taking in their place. */
export type OpponentModel = (table: Table, logit: number) => number;

/** The model of an opponent who has so far made every move that the network would have. */
export const COPY: OpponentModel = (_, logit) => +(logit > 0);

/** The real choices of the mover's opponents in this game, each at the table that they saw. */
function opponentsChoices(table: Table): { past: Table; took: boolean }[] {
  const choices: { past: Table; took: boolean }[] = [];
  const see = (replayed: Table, took: boolean): void => {
    if (replayed.player === table.player) return;
    const past = replayed.clone();
    past.earlier = table.earlier;
    if (table.totals) past.holdTotals(table.totals);
    choices.push({ past, took });
  };
  const watcher = { see, nextGame: () => undefined, heir: undefined };
  if (table.hasHistory) replayHistory(new Table(table.rules), table.history(), table, 'history', watcher);
  return choices;
}

/** By seat: a copy of the network, until one of its moves shows otherwise, and from then on its profile. */
export function opponentModels(table: Table, network: NetworkPolicy, profiles: Profiles): OpponentModel[] {
  const models = Array.from({ length: table.players }, () => COPY);
  const choices = opponentsChoices(table);
  network.takeChances(choices.map(({ past }) => past)).forEach((chance, index) => {
    const { past, took } = choices[index];
    if (took !== chance > 0.5) models[past.player] = (at) => profiles.takeChance(at);
  });
  return models;
}
