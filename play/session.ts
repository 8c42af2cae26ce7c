import * as z from 'zod';
import { YOUR_NAME } from '../agents/advice/reasons.js';
import type { Action } from '../env/action.js';
import type { Game } from '../env/game.js';
import { seriesSchema } from '../env/position.js';
import { Random, seedSchema } from '../env/random.js';
import { MAX_PLAYERS, MIN_PLAYERS, resolveRules, rulesChoiceSchema } from '../env/rules.js';
import { Ledger, Series } from '../env/series.js';
import type { Table } from '../env/table.js';
import { validate } from '../input/validate.js';

/** The person's seat. The opponents follow it in the order of play. */
export const YOU = 0;

/** A series of no set length ends here. */
export const MAX_GAMES = 100;

const setupSchema = z.strictObject({
  opponents: z
    .array(z.string().min(1))
    .min(MIN_PLAYERS - 1)
    .max(MAX_PLAYERS - 1),
  rules: rulesChoiceSchema,
  seed: seedSchema,
  series: seriesSchema.optional(),
});

/** All that it takes to deal a game, and those that follow it, again. */
export type Setup = z.output<typeof setupSchema>;

/** A move, with the card and the tokens that the mover faced. */
export interface Move {
  readonly seat: number;
  readonly action: Action;
  readonly card: number;
  readonly tokens: number;
  /** The mover had no chips. */
  readonly forced: boolean;
}

/** A game as its players saw it, whether it was dealt here or at a real table. */
export interface GameLog {
  readonly table: Table;
  /** By seat. */
  readonly names: readonly string[];
  /** By seat: the name of the agent that played there, or null for a person. */
  readonly agents: readonly (string | null)[];
  readonly moves: readonly Move[];
  /** The games that the same players have finished before it, oldest first. */
  readonly earlier: readonly GameLog[];
  /** How many games they set out to play, for the lowest total. */
  readonly series?: number;
}

/** Whether the game is over, and another may follow. */
export function hasNext({ table, earlier, series = MAX_GAMES }: GameLog): boolean {
  return table.over && earlier.length + 1 < series;
}

/** Whether there is more to tell than one game. */
export function isSeries({ earlier, series = 1 }: GameLog): boolean {
  return earlier.length > 0 || series > 1;
}

/** The scores and the histories of those `games` that are over. */
export function ledgerOf(games: readonly GameLog[]): Ledger {
  const ledger = new Ledger();
  for (const { table } of games) if (table.over) ledger.add(table);
  return ledger;
}

/** The move that `action` is at `table`, before it is made. */
export function moveAt({ player, card, tokens, forced }: Table, action: Action): Move {
  return { seat: player, action, card, tokens, forced };
}

/** An agent that fills several seats gets a number in each. */
export function numberNames(names: readonly string[]): string[] {
  return names.map((name, seat) => {
    if (names.indexOf(name) === names.lastIndexOf(name)) return name;
    return `${name} ${names.slice(0, seat + 1).filter((earlier) => earlier === name).length}`;
  });
}

/** One person's games against agents, as the page and the terminal both play them. As a log, it is the latest one. */
export class Session implements GameLog {
  readonly game: Game;
  readonly names: readonly string[];
  readonly agents: GameLog['agents'];
  readonly earlier: GameLog[] = [];
  readonly series?: number;
  moves: Move[] = [];
  private readonly dealer: Series;
  private readonly decks: Random;

  constructor(readonly setup: Setup) {
    const { opponents, rules: choice, seed, series } = validate(setupSchema, setup, 'game');
    const rules = resolveRules(opponents.length + 1, choice);
    this.names = numberNames([YOUR_NAME, ...opponents]).with(YOU, YOUR_NAME);
    this.agents = [null, ...opponents];
    this.series = series;
    this.decks = new Random(seed, 'deal');
    this.dealer = new Series(rules);
    this.game = this.dealer.game;
    // The opponents may be on a server, so every seat's moves come through `play`.
    const seats = this.agents.map(() => null);
    const length = series ? { games: series, totals: true } : { games: MAX_GAMES };
    this.dealer.begin({ rules, seats, temperature: 0, ...length }, this.decks);
    this.dealer.deal(this.decks);
  }

  get table(): Table {
    return this.game.table;
  }

  get yourTurn(): boolean {
    return !this.game.over && this.game.player === YOU;
  }

  /** The name of the agent to move. */
  get agent(): string {
    return this.setup.opponents[this.game.player - 1];
  }

  /** Seeds an opponent's next move, so that a deal repeats. The deal's own seed would give away the deck. */
  get moveSeed(): number {
    const made = this.earlier.reduce((sum, { moves }) => sum + moves.length, this.moves.length);
    return new Random(this.setup.seed, 'agent', made).below(2 ** 31);
  }

  /** Every move as `p` or `t`, with a space between games. */
  get letters(): string {
    return [...this.earlier, this]
      .map(({ moves }) => moves.map(({ action }) => action[0]).join(''))
      .join(' ');
  }

  play(action: Action): Move {
    const move = moveAt(this.table, action);
    this.game.play(action);
    this.moves.push(move);
    return move;
  }

  /** Deals the next game, for a session that `hasNext`. */
  next(): void {
    const { table, names, agents, moves, earlier, series } = this;
    earlier.push({ table: table.clone(), names, agents, moves, earlier: [...earlier], series });
    this.moves = [];
    this.dealer.deal(this.decks);
  }

  /** Plays as many of the saved `letters` as are legal, and says whether that was all of them. */
  replay(letters: string): boolean {
    for (const letter of letters) {
      const action = this.game.legalActions().find((legal) => legal[0] === letter);
      if (action) this.play(action);
      else if (letter === ' ' && hasNext(this)) this.next();
      else return false;
    }
    return true;
  }
}
