import * as z from 'zod';
import { YOUR_NAME } from '../agents/advice/reasons.js';
import type { Action } from '../env/action.js';
import type { Game } from '../env/game.js';
import { Random, seedSchema } from '../env/random.js';
import { MAX_PLAYERS, MIN_PLAYERS, resolveRules, rulesChoiceSchema } from '../env/rules.js';
import { Series } from '../env/series.js';
import type { Table } from '../env/table.js';
import { isInputError } from '../input/errors.js';
import { validate } from '../input/validate.js';

/** The person's seat. The opponents follow it in the order of play. */
export const YOU = 0;

const setupSchema = z.strictObject({
  opponents: z
    .array(z.string().min(1))
    .min(MIN_PLAYERS - 1)
    .max(MAX_PLAYERS - 1),
  rules: rulesChoiceSchema,
  seed: seedSchema,
});

/** All that it takes to deal a game again. */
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

/** One person's game against agents, as the page and the terminal both play it. */
export class Session implements GameLog {
  readonly series: Series;
  readonly game: Game;
  readonly names: readonly string[];
  readonly agents: GameLog['agents'];
  readonly moves: Move[] = [];

  constructor(readonly setup: Setup) {
    const { opponents, rules, seed } = validate(setupSchema, setup, 'game');
    const table = resolveRules(opponents.length + 1, rules);
    const decks = new Random(seed, 'deal');
    this.series = new Series(table);
    // The opponents may be on a server, so every seat's moves come through `play`.
    this.series.begin(
      { rules: table, seats: [null, ...opponents.map(() => null)], games: 1, temperature: 0 },
      decks,
    );
    this.series.deal(decks);
    this.game = this.series.game;
    this.names = numberNames([YOUR_NAME, ...opponents]).with(YOU, YOUR_NAME);
    this.agents = [null, ...opponents];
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
    return new Random(this.setup.seed, 'agent', this.moves.length).below(2 ** 31);
  }

  play(action: Action): Move {
    const move = moveAt(this.table, action);
    this.game.play(action);
    this.moves.push(move);
    return move;
  }

  /** Plays as many of the saved `letters` as are legal, and says whether that was all of them. */
  replay(letters: string): boolean {
    const { game, moves } = this;
    const [legible] = /^[pt]*/.exec(letters) ?? [''];
    try {
      game.playMoves(legible, (action) => moves.push(moveAt(game.table, action)));
    } catch (error) {
      if (!isInputError(error)) throw error;
      moves.pop();
    }
    return moves.length === letters.length;
  }
}
