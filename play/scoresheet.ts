import { MAX_PLAYERS, MIN_PLAYERS, resolveRules, type RulesChoice } from '../env/rules.js';
import { Table, UNSEEN } from '../env/table.js';
import { counted } from '../input/count.js';
import { InputError, quote } from '../input/errors.js';
import { wordsOf } from './rows.js';
import { type GameLog, hasNext, ledgerOf, type Move, moveAt } from './session.js';

/** What is settled before the first card. */
export interface Seating {
  /** In the order of play. */
  readonly names: readonly string[];
  readonly rules: RulesChoice;
  /** The seat that starts. */
  readonly first: number;
  /** As in a `GameLog`. By default all are people. */
  readonly agents?: GameLog['agents'];
  readonly series?: GameLog['series'];
}

/** One card of a game. While it is face up it has no `taker`, and `tokens` are those on it so far. */
export interface Entry {
  readonly card: number;
  readonly tokens: number;
  readonly taker?: number;
}

/** Names are told apart, and looked up, whatever their case, spacing, quotes and kind of apostrophe. */
export function nameKey(name: string): string {
  return wordsOf(name)
    .join(' ')
    .replace(/[‘’ʼ´`]/g, "'")
    .replace(/\p{Cf}/gu, '')
    .normalize('NFKC')
    .toLowerCase();
}

/** The place of `name` among `names`, or -1. */
export function placeOf(name: string, names: readonly string[]): number {
  return names.map(nameKey).indexOf(nameKey(name));
}

export function checkNames(names: readonly string[]): void {
  if (names.length < MIN_PLAYERS || names.length > MAX_PLAYERS)
    throw new InputError(`the game takes ${MIN_PLAYERS} to ${MAX_PLAYERS} players, not ${names.length}`);
  names.forEach((name, seat) => {
    if (nameKey(name) === '') throw new InputError(`player ${seat + 1} has no name`);
    if (placeOf(name, names) < seat) throw new InputError(`two players are called ${quote(name)}`);
  });
}

/**
 * A game that was played elsewhere, written down a card at a time. Each token is one pass, so the cards, their
 * takers and their tokens give every move. An entry that the rules do not allow is an `InputError` that says why.
 */
export class Scoresheet implements GameLog {
  readonly table: Table;
  readonly names: readonly string[];
  readonly agents: GameLog['agents'];
  readonly series?: number;
  readonly moves: Move[] = [];

  constructor(
    readonly seating: Seating,
    readonly entries: readonly Entry[] = [],
    readonly earlier: readonly Scoresheet[] = [],
  ) {
    const { names, rules, first, series } = seating;
    checkNames(names);
    this.names = names;
    this.agents = seating.agents ?? names.map(() => null);
    this.table = new Table(resolveRules(names.length, rules), first);
    this.series = series;
    ledgerOf(earlier).carryTo(this.table, earlier.length + 1 === series);
    for (const entry of entries) this.play(entry);
  }

  /** The card that nobody has taken yet. */
  get faceUp(): Entry | undefined {
    const last = this.entries.at(-1);
    return last?.taker === undefined ? last : undefined;
  }

  /** The sheet with a further card, or with news of the face-up one. */
  with(entry: Entry): Scoresheet {
    const { seating, entries, earlier, faceUp } = this;
    const kept = entries.slice(0, faceUp?.card === entry.card ? -1 : undefined);
    return new Scoresheet(seating, [...kept, entry], earlier);
  }

  /** The next game's sheet, on which the first player has moved round. */
  next(): Scoresheet {
    const { seating, table, earlier } = this;
    const games = earlier.length + 1;
    if (!table.over)
      throw new InputError(
        `game ${games} is not over: ${table.takenCount} of its ${table.rules.played} cards are taken`,
      );
    if (!hasNext(this)) throw new InputError(`the series ends after ${counted(games, 'game')}`);
    return new Scoresheet({ ...seating, first: table.seatAfter(seating.first) }, [], [...earlier, this]);
  }

  /** One step back: the face-up card goes, or the last one taken is face up again, or the last game is back. */
  undone(): Scoresheet {
    const { seating, entries, earlier, faceUp } = this;
    const last = entries.at(-1);
    if (!last) return earlier.at(-1) ?? this;
    return new Scoresheet(
      seating,
      faceUp ? entries.slice(0, -1) : entries.with(-1, { ...last, taker: undefined }),
      earlier,
    );
  }

  /** Whether `other` holds every card and token of these games, with the same players, who may have new names. */
  isKeptBy(other: Scoresheet): boolean {
    const [mine, theirs] = [this, other].map((last) =>
      [...last.earlier, last].flatMap(({ entries }) => entries),
    );
    return (
      this.names.every((name, seat) => [-1, seat].includes(placeOf(name, other.names))) &&
      mine.every(({ card, tokens, taker }, at) => {
        const entry = theirs.at(at);
        if (entry?.card !== card) return false;
        return taker === undefined
          ? entry.tokens >= tokens
          : entry.tokens === tokens && entry.taker === taker;
      })
    );
  }

  private play({ card, tokens, taker }: Entry): void {
    const { table, names, moves } = this;
    this.checkCard(card);
    table.flip(card);
    while (table.tokens < tokens) {
      if (table.forced) {
        throw new InputError(
          `the ${card} cannot reach ${counted(tokens, 'token')}: ${names[table.player]} would have no chip to pass with, and must take it with ${table.tokens}`,
        );
      }
      moves.push(moveAt(table, 'pass'));
      table.pass();
    }
    if (taker === undefined) return;
    if (taker !== table.player) throw this.outOfTurn(taker);
    moves.push(moveAt(table, 'take'));
    table.take();
  }

  private checkCard(card: number): void {
    const { table, names } = this;
    const { minCard, maxCard, played } = table.rules;
    const owner = table.owner[card];
    if (table.over)
      throw new InputError(
        `the game is over: it has ${counted(played, 'card')}. A line "game ${this.earlier.length + 2}" starts the next one.`,
      );
    if (table.card) throw new InputError(`nobody has taken the ${table.card} yet`);
    if (card < minCard || card > maxCard)
      throw new InputError(`there is no ${card}: the cards run from ${minCard} to ${maxCard}`);
    if (owner < table.players) throw new InputError(`the ${card} has been taken already, by ${names[owner]}`);
    if (owner !== UNSEEN) throw new InputError(`these rules leave the ${card} out`);
  }

  private outOfTurn(taker: number): InputError {
    const { names, seating } = this;
    const { card, tokens, player, players, takenCount } = this.table;
    const next = tokens + ((taker - player + players) % players);
    const opening = takenCount === 0 ? `, if ${names[seating.first]} started` : '';
    const nearest = next < players ? [next, next + players] : [next - players, next];
    return new InputError(
      `with ${counted(tokens, 'token')} on the ${card}, the turn is with ${names[player]}. It comes to ${names[taker]} with ${nearest.join(' or ')}${opening}`,
    );
  }
}
