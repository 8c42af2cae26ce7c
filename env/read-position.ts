import * as z from 'zod';
import { InputError } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { replayHistory } from './history.js';
import { type Position, positionSchema } from './position.js';
import { resolveRules } from './rules.js';
import { type History, Table, UNSEEN } from './table.js';

export interface ReadPosition {
  table: Table;
  /** What had to be guessed. */
  warnings: string[];
}

/** Compiled, the schema passes a good position about ten times as fast. That waits until one is read. */
let schema: typeof positionSchema | undefined;

/** Checks that `input` is a position that a game could reach, and sets a table to it. Errors start at `label`. */
export function readPosition(input: unknown, label = 'position'): ReadPosition {
  schema ??= z.config().jitless ? positionSchema : z.compile(positionSchema);
  const position = validate(schema, input, label);
  try {
    return setTable(position);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${label}.${error.message}`) : error;
  }
}

function setTable(position: Position): ReadPosition {
  const { hands, chips, history, earlier, totals, player } = position;
  const players = hands.length;
  for (const [field, list] of [
    ['chips', chips],
    ['totals', totals],
  ] as const) {
    if (list && list.length !== players)
      throw new InputError(
        `${field} has ${list.length} entries, expected one for each of the ${players} hands`,
      );
  }
  checkSeat(player, players, 'player');
  const table = new Table(resolveRules(players, position.rules));
  earlier?.forEach((game, index) => checkWholeGame(table, game, `earlier[${index}]`));
  dealHands(table, position);
  const warnings = countChips(table, position);
  if (history) replay(table, position, history);
  if (earlier) table.earlier = earlier;
  if (totals) table.holdTotals(totals);
  return { table, warnings };
}

/** Plays `game` through on `table`, and resets that. */
function checkWholeGame(table: Table, game: History, label: string): void {
  const { rules } = table;
  if (game.length !== rules.played)
    throw new InputError(`${label} lists ${game.length} cards, expected the ${rules.played} of a whole game`);
  game.forEach(
    ({ player }, turn) =>
      player < rules.players || checkSeat(player, rules.players, `${label}[${turn}].player`),
  );
  replayHistory(table, game, undefined, label);
  table.reset(rules, 0);
}

function checkSeat(seat: number, players: number, field: string): void {
  if (seat >= players) throw new InputError(`${field} is ${seat}, expected a seat from 0 to ${players - 1}`);
}

/** Why `card`, which is not unseen, cannot turn up. */
function misplaced(table: Table, card: number): string {
  const { minCard, maxCard, excluded } = table.rules;
  if (card < minCard || card > maxCard) return `${card}, expected a card from ${minCard} to ${maxCard}`;
  if (excluded.includes(card)) return `${card}, which the rules exclude`;
  return `${card}, which is already in hands[${table.owner[card]}]`;
}

function dealHands(table: Table, { hands, card, tokens, player }: Position): void {
  const held = hands.reduce((sum, hand) => sum + hand.length, 0);
  const { played } = table.rules;
  if (held >= played) {
    throw new InputError(
      `hands hold ${held} cards, expected at most ${played - 1}: the game is over after ${played}`,
    );
  }
  hands.forEach((hand, seat) => {
    table.player = seat;
    for (const taken of hand) {
      if (table.owner[taken] !== UNSEEN)
        throw new InputError(`hands[${seat}] holds ${misplaced(table, taken)}`);
      table.flip(taken);
      table.take();
    }
  });
  if (table.owner[card] !== UNSEEN) throw new InputError(`card is ${misplaced(table, card)}`);
  table.flip(card);
  table.tokens = tokens;
  table.player = player;
  table.hasHistory = false;
}

/** Fills in the purses, sharing what is unaccounted for among the hidden ones. */
function countChips(table: Table, { chips, tokens, history, player }: Position): string[] {
  const total = table.players * table.rules.chips;
  const held = chips.reduce<number>((sum, purse) => sum + (purse ?? 0), 0);
  const hidden = chips.filter((purse) => purse === null).length;
  const unknown = total - held - tokens;
  if (unknown < 0 || (unknown > 0 && hidden === 0)) {
    throw new InputError(
      `chips add up to ${held + tokens} (${held} held, ${tokens} on the card), but ${table.players} players have ${total}`,
    );
  }
  // The odd chips go out from the mover on, so that the guess does not depend on how seats are numbered.
  for (let turn = 0, shared = 0; turn < table.players; turn++) {
    const seat = table.seatAfter(player, turn);
    table.chips[seat] = chips[seat] ?? Math.ceil((unknown - shared++) / hidden);
  }
  if (history || hidden < 2) return [];
  return [
    `${hidden} purses are hidden and there is no history, so their ${unknown} chips were shared evenly`,
  ];
}

/** Plays the game again from its start, which checks the history and counts hidden chips and habits. */
function replay(table: Table, position: Position, history: History): void {
  const { players, takenCount } = table;
  if (history.length !== takenCount) {
    throw new InputError(`history lists ${history.length} cards, expected the ${takenCount} in the hands`);
  }
  history.forEach(({ card, player }, turn) => {
    if (player < players && table.owner[card] === player) return;
    checkSeat(player, players, `history[${turn}].player`);
    throw new InputError(
      `history[${turn}] gives card ${card} to seat ${player}, but hands[${player}] does not hold it`,
    );
  });

  replayHistory(table, history, position);
  position.chips.forEach((purse, seat) => {
    if (purse !== null && purse !== table.chips[seat]) {
      throw new InputError(`chips[${seat}] is ${purse}, expected ${table.chips[seat]} by the history`);
    }
  });
}
