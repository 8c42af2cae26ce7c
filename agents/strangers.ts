// The hard scripted styles of `benchmark-1`. They show whether a model's strength carries over to players that it
// has never met, so no shipped model trains against them, or against bots built on their ideas. Scores are cited, so
// nothing here may change a move, and the arithmetic is limited to what every platform rounds alike.
import { type Policy, Rule } from '../env/agent.js';
import { MIN_PLAYERS } from '../env/rules.js';
import { type Table, UNSEEN } from '../env/table.js';

/** Whether a style takes, given its constants. */
type Reasoning = (table: Table, constants: readonly number[]) => boolean;

/** The part of the deck that is still to come. */
function ahead(table: Table): number {
  return table.cardsLeft / table.rules.played;
}

/** The points that the card adds to a hand by the end, if the seat wins `luck` of the neighbours that turn up. */
function expectedPoints(table: Table, seat: number, luck: number): number {
  const { card, owner } = table;
  const chance = (luck * table.cardsLeft) / (table.unseenCount || 1);
  const below = owner[card - 1] === UNSEEN ? chance : +(owner[card - 1] === seat);
  const above = owner[card + 1] === UNSEEN ? chance : +(owner[card + 1] === seat);
  return card * (1 - below) - (card + 1) * above;
}

/** A weighted sum of a dozen features. */
const linear: Reasoning = (table, weights) => {
  const { player, tokens, card } = table;
  const [early, added, scarcity] = [ahead(table), table.addedPoints(player), 1 / table.chips[player]];
  let [poorest, leastCost] = [Infinity, Infinity];
  for (let turn = 1; turn < table.players; turn++) {
    const rival = table.seatAfter(player, turn);
    poorest = Math.min(poorest, table.chips[rival]);
    leastCost = Math.min(leastCost, table.addedPoints(rival) / (tokens + turn));
  }
  const safety = poorest === 0 ? 0 : Math.max(0, Math.min(leastCost, 4) - 1);
  const features = [
    10,
    tokens,
    tokens * early,
    tokens * early * scarcity,
    10 * scarcity,
    table.chips[player] * early,
    card * early,
    added - expectedPoints(table, player, 0.5),
    10 * +(poorest === 0),
    10 / (1 + poorest),
    10 * safety,
    10 * safety * +(added < card),
    safety * tokens * +(added < card),
  ];
  return features.reduce((sum, feature, index) => sum + weights[index] * feature, 0) >= added;
};

/** Weighs a purse with diminishing returns against the points that it expects, and a pass by the card's odds of return. */
const utility: Reasoning = (table, [worth, knee, lateWorth, luck, rivalLuck, doubt, boldness, spite]) => {
  const { player, players, tokens, chips } = table;
  const stake = 50 * (worth * ahead(table) + lateWorth * Math.sqrt(ahead(table)));
  const purse = (count: number): number => count + (stake * count) / (count + 10 * Math.abs(knee) + 1);
  let returns = 1;
  for (let turn = 1; turn < players; turn++) {
    const rival = table.seatAfter(player, turn);
    const gain =
      purse(chips[rival] + tokens + turn) - purse(chips[rival]) - expectedPoints(table, rival, rivalLuck);
    const passes = 0.5 + (10 * boldness - gain) / (10 * Math.abs(doubt) + 1);
    returns *= chips[rival] === 0 ? 0 : Math.max(0, Math.min(1, passes));
  }
  const points = expectedPoints(table, player, luck);
  const gone = purse(chips[player] - 1) + 10 * spite;
  const back = Math.max(gone, purse(chips[player] - 1 + tokens + players) - points);
  return purse(chips[player] + tokens) - points >= returns * back + (1 - returns) * gone;
};

/** Wants a share of a card's points in tokens, and sends it round again while no rival is offered their own share. */
const milker: Reasoning = (
  table,
  [share, lateShare, perChip, slack, rivalShare, rivalLate, rivalPerChip, keen],
) => {
  const { player, tokens, chips } = table;
  const late = (1 - ahead(table)) * (1 - ahead(table));
  const added = table.addedPoints(player);
  if (tokens + slack < added * (share + lateShare * late + (perChip * chips[player]) / 10)) return false;
  if (added > keen * table.card) return true;
  for (let turn = 1; turn < table.players; turn++) {
    const rival = table.seatAfter(player, turn);
    const wanted = rivalShare + rivalLate * late + (rivalPerChip * chips[rival]) / 10;
    if (chips[rival] === 0 || tokens + turn >= wanted * table.addedPoints(rival)) return true;
  }
  return false;
};

/** Counts the card round the table to see who gives in first, and takes on its last turn before that if it pays. */
const counter: Reasoning = (table, [worth, need, luck, slack, rivalWorth, rivalNeed, rivalLuck, dread]) => {
  const { player, players, tokens, chips } = table;
  const early = Math.sqrt(ahead(table));
  let rounds = Infinity;
  for (let turn = 1; turn < players; turn++) {
    const rival = table.seatAfter(player, turn);
    const token = Math.max(1, 1 + early * (rivalWorth + (10 * rivalNeed) / (2 + chips[rival])));
    const short = expectedPoints(table, rival, rivalLuck) / token - tokens - turn;
    rounds = Math.min(rounds, chips[rival], Math.max(0, Math.ceil(short / players)));
  }
  if (rounds > 0) return false;
  const token = 1 + early * (worth + (10 * need) / (2 + chips[player]));
  const next = table.seatAfter(player);
  const gift = Math.max(0, -table.price(next));
  return expectedPoints(table, player, luck) <= token * tokens + 10 * slack + dread * gift;
};

/** Plays the standings: what it pays depends on its lead, in points and in chips, over its closest rival. */
const climber: Reasoning = (
  table,
  [rate, earlyRate, perLead, perChipLead, slack, reserve, starve, nerve, luck],
) => {
  const { player, tokens, chips } = table;
  const early = ahead(table);
  let [best, poorest, cheapest] = [Infinity, Infinity, Infinity];
  for (let turn = 1; turn < table.players; turn++) {
    const rival = table.seatAfter(player, turn);
    best = Math.min(best, table.points[rival] - (1 + 2 * early) * chips[rival]);
    poorest = Math.min(poorest, chips[rival]);
    cheapest = Math.min(cheapest, table.addedPoints(rival) - (1 + nerve * early) * (tokens + turn));
  }
  if (poorest > 0 && cheapest > 0) return false;
  const lead = best - table.points[player] + (1 + 2 * early) * chips[player];
  const chipLead = chips[player] - poorest;
  const perToken =
    rate +
    earlyRate * early +
    (perLead * lead) / (20 + Math.abs(lead)) +
    (early * perChipLead * chipLead) / (5 + Math.abs(chipLead)) +
    (early * reserve) / chips[player];
  return expectedPoints(table, player, luck) <= perToken * tokens + 10 * (slack + starve * +(poorest === 0));
};

const RULES = { linear, utility, milker, counter, climber };

/** By table size, from three players up. They were tuned by play. */
const CONSTANTS: Record<keyof typeof RULES, readonly (readonly number[])[]> = {
  linear: [
    [0.32, 0.69, 2.98, 1.05, 0.67, -0.45, -0.03, 1.2, -0.7, -0.19, -0.51, -0.47, -0.21],
    [0.28, 0.21, 3.73, 0.52, 1.14, -0.63, 0.05, 1.09, -0.14, -0.31, -0.64, -0.26, -0.36],
    [0.18, 0.06, 3.2, 1.96, 1.2, -0.62, 0.06, 1.15, 0.1, -0.24, -0.66, -0.51, 0.1],
    [0.16, 0.07, 3.11, 2.42, 1.1, -0.65, 0.14, 0.95, -0.07, -0.18, -0.74, -0.25, 0.12],
    [0.08, -0.21, 2.83, 3.36, 1.47, -0.68, 0.18, 0.88, -0.02, -0.06, -0.6, -0.17, -0.14],
  ],
  utility: [
    [1.09, 1.28, 1.04, 0.34, 0.27, 0.56, -0.15, 0.22],
    [1.2, 0.89, 0.73, 0.3, 0.33, 0.76, 0, 0.14],
    [1.3, 0.86, 0.58, 0.27, 0.28, 0.69, -0.01, 0.13],
    [1.42, 0.74, 0.35, 0.28, 0.21, 0.47, -0.18, 0.21],
    [1.8, 0.57, 0.39, 0.11, 0.16, 0.98, 0.27, 0.24],
  ],
  milker: [
    [0.24, 0.69, 0.11, 4.1, 0.07, 0.45, 0.12, 0.69],
    [0.26, 0.73, 0.16, 5.18, 0.08, 0.47, 0.14, 0.58],
    [0.23, 0.72, 0.2, 4.5, 0.11, 0.56, 0.12, 0.87],
    [0.14, 0.72, 0.25, 2.95, 0.11, 0.55, 0.15, 1],
    [0.02, 1, 0.29, 1.06, 0.13, 0.56, 0.13, 0.76],
  ],
  counter: [
    [-0.29, 1.09, 0.5, 0.02, 1.41, 1.28, 0.21, 0.54],
    [-1.16, 1.6, 0.56, 0, 2.02, 0.87, 0, 0.41],
    [-1.26, 1.68, 0.58, -0.03, 2.18, 0.61, -0.12, 0.27],
    [-1.15, 1.58, 0.57, -0.11, 2.21, 0.45, -0.19, 0.23],
    [-1.2, 1.6, 0.47, 0.01, 1.77, 0.64, -0.25, 0.35],
  ],
  climber: [
    [0.87, 2.47, 0.37, -2.5, 0.11, 1.87, -0.23, 5.34, 0.42],
    [0.86, 2.64, 0.38, -3.03, 0.1, 2.03, -0.11, 4.77, 0.36],
    [0.9, 2.44, 0.15, -3.25, 0.08, 3.12, -0.12, 3.69, 0.32],
    [0.81, 2.8, 0.24, -3.05, 0.13, 2.42, 0.07, 4.03, 0.27],
    [0.88, 2.56, 0.31, -3.87, 0.11, 3.51, 0.01, 3.68, 0.3],
  ],
};

/** The strangers by name, such as `stranger:linear`. */
export const STRANGERS: ReadonlyMap<string, Policy> = new Map(
  (Object.keys(RULES) as (keyof typeof RULES)[]).map((family) => [
    `stranger:${family}`,
    new Rule((table) => +RULES[family](table, CONSTANTS[family][table.players - MIN_PLAYERS])),
  ]),
);
