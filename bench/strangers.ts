// Styles that no shipped model has trained against. They check that a model's strength carries over to new
// opponents, and stop doing so if they, or bots built on their ideas, ever join a league.
import { type Policy, PolicyAgent } from '../env/agent.js';
import { margin } from '../env/rewards.js';
import { type Table, UNSEEN } from '../env/table.js';

/** Wants a token for every three points, and fewer when its purse runs low. */
function ratio(table: Table): boolean {
  const pointsPerToken = table.chips[table.player] < 4 ? 5 : 3;
  return table.addedPoints(table.player) <= pointsPerToken * table.tokens;
}

/** The points that the card adds to a hand by the end, if the seat wins half of the neighbours that turn up. */
function expectedPoints(table: Table): number {
  const { card, owner, player, cardsLeft, unseenCount } = table;
  const held = (other: number): number =>
    owner[other] === UNSEEN ? cardsLeft / unseenCount / 2 : +(owner[other] === player);
  return card * (1 - held(card - 1)) - (card + 1) * held(card + 1);
}

/** Forecasts its final score over the unseen cards, and takes when that costs no more than the chip for a pass. */
function forecaster(table: Table): boolean {
  const chip = 1 + table.cardsLeft / (8 + 2 * table.chips[table.player]);
  return expectedPoints(table) - chip * table.tokens <= chip;
}

/** Buys any fair pile of tokens until it is the richest at the table, and then waits for the others to run dry. */
function hoarder(table: Table): boolean {
  const { chips, player, tokens } = table;
  if (table.price() <= 0) return true;
  const richest = chips.every((purse, seat) => seat === player || purse < chips[player]);
  return !richest && table.cardsLeft > 2 && tokens >= 3 && 4 * tokens >= table.addedPoints(player);
}

/** Counts half of what the card would give the next player who wants it as a gain of its own. */
function saboteur(table: Table): boolean {
  let denied = 0;
  for (let turn = 1; turn < table.players && denied === 0; turn++)
    denied = Math.max(0, turn - table.price(table.seatAfter(table.player, turn)));
  return table.addedPoints(table.player) - denied / 2 <= 2.5 * table.tokens;
}

/** Plays the standings: pays for chips while ahead, holds out while behind, and leaves cards to a broke leader. */
function climber(table: Table): boolean {
  const { player, tokens } = table;
  const next = table.seatAfter(player);
  if (table.price() <= 0) return true;
  if (table.chips[next] === 0 && table.winShare(next) > 0) return false;
  const pointsPerToken = 2.6 + Math.tanh(margin(table, player) / 30);
  return table.addedPoints(player) <= (table.cardsLeft < 3 ? 1.5 : pointsPerToken) * tokens;
}

export const STRANGERS = Object.entries({ ratio, forecaster, hoarder, saboteur, climber }).map(
  ([name, takes]) => {
    const policy: Policy = { takeChance: (table) => +takes(table) };
    return new PolicyAgent(name, policy);
  },
);
