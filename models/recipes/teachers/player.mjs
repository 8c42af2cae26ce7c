// The players whom the lower levels learn to imitate. They differ in judgement, as people do, and none of them
// passes up a win, gives a gift away or throws points after a lost game.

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

/**
 * @param {Judgement} judgement
 * @returns {(position: Position) => 'take' | 'pass'}
 */
export function player({ slack, tokenWorth, scarcity, runHope, milking }) {
  /** @type {(position: Position) => boolean} */
  const takes = ({ card, tokens, player: seat, hands, chips, rules }) => {
    const purses = chips.map((purse) => purse ?? 0);
    const rivals = hands.slice(1).map((_, turn) => (seat + turn + 1) % hands.length);
    const held = hands.flat();
    const cardsLeft = 32 - (rules?.excluded?.length ?? 0) - (rules?.removed ?? 9) - held.length;
    const cost = added(hands[seat], card);
    const price = cost - tokens;

    if (cardsLeft === 0) {
      const scores = hands.map((hand, holder) => points(hand) - purses[holder]);
      return price <= 1 || rivals.every((rival) => scores[seat] + price < scores[rival]);
    }
    if (price <= 0) {
      const comesBack = rivals.every(
        (rival, turn) => purses[rival] > 0 && added(hands[rival], card) > 5 * (tokens + turn + 1),
      );
      return !(comesBack && tokens < milking && purses[seat] > 1);
    }
    // Near the end a chip has few passes left to buy, and no run has time to grow.
    const future = Math.min(1, cardsLeft / 8);
    const open = [card - 1, card + 1].filter((near) => near >= 3 && near <= 35 && !held.includes(near));
    const worth = tokenWorth + scarcity * Math.max(0, 1 - purses[seat] / 12);
    return (
      cost * (1 - future * runHope * open.length) <= future * slack + tokens * (1 + future * (worth - 1))
    );
  };
  return (position) => (takes(position) ? 'take' : 'pass');
}
