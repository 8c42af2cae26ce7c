// A bot in a file. Try it with: nothanks eval examples/bot.mjs

/**
 * Takes a card that costs little, and pays more when its chips run low.
 *
 * @param {import('nothanks-rl').Position} position
 * @returns {import('nothanks-rl').Action}
 */
export default function act({ card, tokens, player, hands, chips }) {
  const hand = hands[player];
  const points = (hand.includes(card - 1) ? 0 : card) - (hand.includes(card + 1) ? card + 1 : 0);
  const purse = chips[player] ?? 0;
  return purse === 0 || points - tokens <= (purse < 4 ? 14 : 7) ? 'take' : 'pass';
}
