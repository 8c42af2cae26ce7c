import { z } from 'zod';
import type { Action } from '../env/action.js';
import { Game } from '../env/game.js';
import { Random, seedSchema } from '../env/random.js';
import { MAX_PLAYERS, MIN_PLAYERS, rulesChoiceSchema } from '../env/rules.js';
import { validate } from '../input/validate.js';

/** The person's seat. The opponents follow it in the order of play. */
export const YOU = 0;

export const setupSchema = z.strictObject({
  opponents: z
    .array(z.string().min(1))
    .min(MIN_PLAYERS - 1)
    .max(MAX_PLAYERS - 1),
  rules: rulesChoiceSchema,
  seed: seedSchema,
});

/** All that it takes to deal a match again. */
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

/** An agent that fills several seats gets a number in each. */
function seatNames(opponents: readonly string[]): string[] {
  const names = ['You', ...opponents];
  return names.map((name, seat) => {
    if (seat === YOU || names.indexOf(name) === names.lastIndexOf(name)) return name;
    return `${name} ${names.slice(0, seat + 1).filter((earlier) => earlier === name).length}`;
  });
}

/** One person's game against agents, as the page and the terminal both play it. */
export class Session {
  readonly game: Game;
  /** By seat. */
  readonly names: readonly string[];
  readonly moves: Move[] = [];

  /** `letters` are the moves already made, as `Game.save` writes them. */
  constructor(
    readonly setup: Setup,
    letters = '',
  ) {
    const { opponents, rules, seed } = validate(setupSchema, setup, 'game');
    this.game = Game.deal({ players: opponents.length + 1, rules, seed });
    this.names = seatNames(opponents);
    for (const letter of letters) this.play(letter === 't' ? 'take' : 'pass');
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
    const { player: seat, card, tokens, forced } = this.game.table;
    this.game.play(action);
    const move = { seat, action, card, tokens, forced };
    this.moves.push(move);
    return move;
  }
}
