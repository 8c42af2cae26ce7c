import { type DealOptions, Game } from '../../env/game.js';

/** A game of players who take at a price of 10, as its `cards`th card from the end turns up. */
export function withCardsLeft(cards: number, options: DealOptions = {}) {
  const game = Game.deal({ seed: 1, ...options });
  const { table } = game;
  while (table.cardsLeft >= cards) game.move(table.forced || table.price() <= 10);
  return game;
}
