import type { Position } from '../../env/position.js';

/** `threshold:N`, written from its definition and on positions alone. */
export function thresholdMove({ card, tokens, player, hands, chips }: Position, limit: number) {
  const hand = hands[player];
  const points = (hand.includes(card - 1) ? 0 : card) - (hand.includes(card + 1) ? card + 1 : 0);
  return chips[player] === 0 || points - tokens <= limit ? 'take' : 'pass';
}

export const taker = { name: 'taker', act: () => 'take' as const };
export const passer = { name: 'passer', act: () => 'pass' as const };

/** The position that an `AgentError` shows. */
export function shownPosition(error: Error): Position {
  return JSON.parse(error.message.split('\nposition: ')[1]);
}
