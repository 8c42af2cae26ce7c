// The players whom the levels learn to imitate. They differ in judgement, as people do, and none of them
// passes up a win, gives away a card that joins two runs, or throws points after a lost game.

/**
 * @typedef {import('../../../env/position.js').Position} Position
 * @typedef {object} Judgement
 * @property {number} slack The price that it pays without a thought.
 * @property {number} tokenWorth The points that it gives for a token, with a full purse.
 * @property {number} scarcity How many more it gives with an empty one.
 * @property {number} runHope The share of a card's points that it forgives for each neighbour still to come.
 * @property {number} milking How many tokens it lets a card that it wants gather.
 */

/** @type {(hand: readonly number[], card: number) => number} */
const added = (hand, card) => (hand.includes(card - 1) ? 0 : card) - (hand.includes(card + 1) ? card + 1 : 0);

/** @type {(hand: readonly number[]) => number} */
const points = (hand) => hand.reduce((sum, card) => sum + (hand.includes(card - 1) ? 0 : card), 0);

/** @type {(position: Position) => number} */
const cardsLeft = ({ hands, rules }) =>
  32 - (rules?.excluded?.length ?? 0) - (rules?.removed ?? 9) - hands.flat().length;

/** @type {(position: Position) => number[]} */
const rivalsOf = ({ player, hands }) => hands.slice(1).map((_, turn) => (player + turn + 1) % hands.length);

/**
 * On the last card: its price, and whether taking it wins or shares the win.
 * @param {Position} position
 * @returns {{ price: number, wins: boolean } | undefined}
 */
export function lastCard(position) {
  if (cardsLeft(position) > 0) return undefined;
  const { card, tokens, player, hands, chips } = position;
  const price = added(hands[player], card) - tokens;
  const scores = hands.map((hand, seat) => points(hand) - (chips[seat] ?? 0));
  return { price, wins: rivalsOf(position).every((rival) => scores[player] + price <= scores[rival]) };
}

/**
 * A bot that makes the obvious moves itself, and asks `takes` about the rest.
 * @param {(position: Position) => boolean} takes
 * @returns {(position: Position) => 'take' | 'pass'}
 */
export function sensible(takes) {
  return (position) => {
    const last = lastCard(position);
    if (last) return last.wins || last.price <= 1 ? 'take' : 'pass';
    const { card, player, hands, chips } = position;
    const rivals = rivalsOf(position);
    const joinsRuns = added(hands[player], card) < -1;
    return (joinsRuns && rivals.some((rival) => chips[rival] === 0)) || takes(position) ? 'take' : 'pass';
  };
}

/**
 * A bot that weighs a card's points against its tokens.
 * @param {Judgement} judgement
 * @returns {(position: Position) => 'take' | 'pass'}
 */
export function amateur({ slack, tokenWorth, scarcity, runHope, milking }) {
  return sensible((position) => {
    const { card, tokens, player, hands, chips } = position;
    const purse = chips[player] ?? 0;
    const cost = added(hands[player], card);
    if (cost <= tokens) {
      const mayNotReturn = rivalsOf(position).some(
        (rival, turn) => chips[rival] === 0 || added(hands[rival], card) <= 3 * (tokens + turn + 1),
      );
      return mayNotReturn || tokens >= milking || purse <= 1;
    }
    // A chip is worth paying for only while there are passes to buy, and while the purse is not full.
    const future = Math.min(1, cardsLeft(position) / 8) * Math.max(0.1, Math.min(1, (26 - purse) / 10));
    const open = [card - 1, card + 1].filter(
      (near) => !hands.some((hand) => hand.includes(near)) && near >= 3 && near <= 35,
    );
    const worth = tokenWorth + scarcity * Math.max(0, 1 - purse / 12);
    return (
      cost * (1 - future * runHope * open.length) <= future * slack + tokens * (1 + future * (worth - 1))
    );
  });
}
