import type { z } from 'zod';
import { Game } from '../game.js';
import { type Position, positionOf, positionSchema } from '../position.js';
import type { Rules } from '../rules.js';
import { NO_CARD, type Table } from '../table.js';
import { Space } from './spaces.js';

/** The position as `seat` sees it. Hidden chips take the history with them, since it would give them away. */
export function positionFor(table: Table, seat: number, hiddenChips: boolean): Position {
  const position = positionOf(table);
  if (!hiddenChips) return position;
  delete position.history;
  position.chips = position.chips.map((purse, holder) => (holder === seat ? purse : null));
  return position;
}

function hasSeats({ hands, chips, player }: Position, { players }: Rules): boolean {
  return hands.length === players && chips.length === players && player < players;
}

function hasCards({ hands, card }: Position, rules: Rules): boolean {
  const seen = card === NO_CARD ? hands.flat() : [card, ...hands.flat()];
  return (
    (card === NO_CARD ? seen.length === rules.played : seen.length <= rules.played) &&
    seen.every((one, index) => rules.cards.includes(one) && seen.indexOf(one) === index)
  );
}

function hasChips({ chips, tokens, history }: Position, rules: Rules, hiddenChips: boolean): boolean {
  const known = chips.filter((purse) => purse !== null);
  const unknown = known.reduce((rest, purse) => rest - purse, rules.players * rules.chips - tokens);
  if (hiddenChips) return known.length === 1 && unknown >= 0 && history === undefined;
  return known.length === chips.length && unknown === 0;
}

/** The positions of one table, the last of a game included. */
export class PositionSpace extends Space<Position> {
  readonly schema: z.ZodType<Position>;

  /** @internal */
  constructor(
    private readonly rules: Rules,
    private readonly hiddenChips: boolean,
  ) {
    super();
    const purses = hiddenChips ? 'one known purse and no history' : 'known purses that add up';
    this.schema = positionSchema
      .refine((position) => hasSeats(position, rules), `expected ${rules.players} seats`)
      .refine((position) => hasCards(position, rules), 'expected cards that these rules play, each once')
      .refine((position) => hasChips(position, rules, hiddenChips), `expected ${purses}`);
  }

  /** A position from a game of random moves, as the player to move sees it. */
  sample(): Position {
    const { rules, random } = this;
    const game = new Game(rules);
    const { table } = game;
    game.redeal(rules, random);
    const taken = random.below(rules.played);
    for (;;) {
      const take = table.forced || random.chance(0.25);
      if (take && table.takenCount === taken) return positionFor(table, table.player, this.hiddenChips);
      game.move(take);
    }
  }
}
