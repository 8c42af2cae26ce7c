import * as z from 'zod';
import { InputError } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { type Action, isTake } from './action.js';
import { starterOf } from './history.js';
import { type Position, positionOf } from './position.js';
import { freshSeed, Random, seedSchema } from './random.js';
import { readPosition } from './read-position.js';
import {
  describeRules,
  HIGHEST_CARD,
  isSameRules,
  playersSchema,
  resolveRules,
  type Rules,
  rulesChoiceSchema,
  type RulesOptions,
  rulesOptionsOf,
} from './rules.js';
import { type History, Table, UNSEEN } from './table.js';

const dealSchema = z.strictObject({
  players: playersSchema.default(3),
  rules: rulesChoiceSchema.optional(),
  seed: seedSchema.optional(),
  deck: z.array(z.int()).max(HIGHEST_CARD).readonly().optional(),
  firstPlayer: z.int().min(0).optional(),
});

/**
 * How to deal. `seed` shuffles the deck and picks the first player; without one, the deal is fresh.
 * `deck` lists the cards to play, in order. With a deck and no seed, seat 0 starts unless `firstPlayer` is given.
 */
export type DealOptions = z.input<typeof dealSchema>;

/** A game as plain data: its deal, and its moves as `p` and `t`, forced takes included. */
export interface GameState {
  players: number;
  rules?: RulesOptions;
  deck: readonly number[];
  firstPlayer: number;
  moves: string;
}

export const movesSchema = z.string().regex(/^[pt]*$/, 'expected only the letters p and t');

/** The moves that took these cards. */
export function movesOf(history: History): string {
  return history.map(({ tokens }) => `${'p'.repeat(tokens)}t`).join('');
}

export const gameStateSchema = z.strictObject({
  players: playersSchema,
  rules: rulesChoiceSchema.options[1].optional(),
  deck: dealSchema.shape.deck.unwrap(),
  firstPlayer: dealSchema.shape.firstPlayer.unwrap(),
  moves: movesSchema,
}) satisfies z.ZodType<GameState>;

export function checkFirstPlayer(firstPlayer: number, players: number): void {
  if (firstPlayer >= players) {
    throw new InputError(`firstPlayer is ${firstPlayer}, expected a seat from 0 to ${players - 1}`);
  }
}

function checkDeck(deck: readonly number[], rules: Rules): void {
  if (deck.length !== rules.played)
    throw new InputError(`deck has ${deck.length} cards, expected ${rules.played}`);
  deck.forEach((card, index) => {
    if (!rules.cards.includes(card))
      throw new InputError(`deck[${index}] is ${card}, which these rules do not play`);
    if (deck.indexOf(card) < index) throw new InputError(`deck holds ${card} twice`);
  });
}

/** Checks that a game under `rules` can start at `position`. */
export function readStart(position: Position, rules: Rules, label: string): Table {
  const { table } = readPosition(position, label);
  if (isSameRules(table.rules, rules)) return table;
  const describe = (some: Rules): string => `${some.players} players and the rules ${describeRules(some)}`;
  throw new InputError(`${label} has ${describe(table.rules)}, expected ${describe(rules)}`);
}

/** The position as `seat` sees it. Hidden chips take the histories with them, since those would give them away. */
export function positionFor(table: Table, seat: number, hiddenChips: boolean): Position {
  const position = positionOf(table);
  if (!hiddenChips) return position;
  delete position.history;
  delete position.earlier;
  position.chips = position.chips.map((purse, holder) => (holder === seat ? purse : null));
  return position;
}

/** One game of No Thanks!, with its hidden deck. An illegal move throws and changes nothing. */
export class Game {
  /** @internal The public state, which is all that a policy sees. */
  readonly table: Table;
  private readonly deck = new Uint8Array(HIGHEST_CARD);
  /** @internal */
  firstPlayer = 0;
  /** The cards taken and the tokens on offer where `continueFrom` took the game up. */
  private origin: readonly [taken: number, tokens: number] | undefined = undefined;

  /** @internal A game that has yet to be dealt. */
  constructor(rules: Rules) {
    this.table = new Table(rules);
  }

  /** Starts a game, from a seed or from a given deck. */
  static deal(options: DealOptions = {}): Game {
    const { players, rules: choice, seed, deck, firstPlayer } = validate(dealSchema, options, 'options');
    const rules = resolveRules(players, choice);
    checkFirstPlayer(firstPlayer ?? 0, players);
    const game = new Game(rules);
    game.redeal(rules, new Random(seed ?? freshSeed(), 'deal'), firstPlayer);
    if (deck) game.stack(deck, firstPlayer ?? (seed === undefined ? 0 : game.firstPlayer));
    return game;
  }

  /** The game that `save` described. */
  static restore(state: GameState): Game {
    const { moves, ...deal } = validate(gameStateSchema, state, 'game');
    const game = Game.deal(deal);
    game.playMoves(moves);
    return game;
  }

  /** @internal Starts a new game in place. The deck does not depend on whether `firstPlayer` is given. */
  redeal(rules: Rules, random: Random, firstPlayer?: number): void {
    const { cards } = rules;
    for (let index = 0; index < cards.length; index++) this.deck[index] = cards[index];
    random.shuffle(this.deck, cards.length);
    const cut = random.below(rules.players);
    this.table.rules = rules;
    this.start(firstPlayer ?? cut);
  }

  /** @internal Starts a game of these cards, which it checks. */
  stack(deck: readonly number[], firstPlayer: number): void {
    checkFirstPlayer(firstPlayer, this.players);
    checkDeck(deck, this.table.rules);
    this.deck.set(deck);
    this.start(firstPlayer);
  }

  private start(firstPlayer: number): void {
    this.firstPlayer = firstPlayer;
    this.table.reset(this.table.rules, firstPlayer);
    this.table.flip(this.deck[0]);
    this.origin = undefined;
  }

  /**
   * @internal Sets a game that has just been dealt to `position`. The unseen cards keep their order in the deck, and
   * `save` gives the moves from here on.
   */
  continueFrom(position: Position): void {
    const table = readStart(position, this.table.rules, 'position');
    const unseen = this.deck
      .subarray(0, table.rules.cards.length)
      .filter((card) => table.owner[card] === UNSEEN);
    const seen = [...table.takenCards.subarray(0, table.takenCount), table.card];
    this.deck.set([...seen, ...unseen.subarray(0, table.cardsLeft)]);
    this.table.copyFrom(table);
    this.origin = [table.takenCount, table.tokens];
    const opening = table.takenCount === 0 ? position : position.history?.[0];
    if (opening) this.firstPlayer = starterOf(opening, table.players);
  }

  get players(): number {
    return this.table.players;
  }

  /** The seat to move. */
  get player(): number {
    return this.table.player;
  }

  get over(): boolean {
    return this.table.over;
  }

  legalActions(): Action[] {
    if (this.over) return [];
    return this.table.forced ? ['take'] : ['pass', 'take'];
  }

  /** Makes a move, given by name or by number, for the player to move. */
  play(action: Action | number): void {
    const take = isTake(action);
    if (this.over) throw new InputError('the game is over, so no move can be played');
    if (!take && this.table.forced)
      throw new InputError(`seat ${this.player} has no chips, so it cannot pass`);
    this.move(take);
  }

  /** @internal Plays a string of moves, as `save` gives it. `before` is told of each while it is yet to be made. */
  playMoves(moves: string, before?: (action: Action) => void): void {
    for (const letter of moves) {
      const action = letter === 't' ? 'take' : 'pass';
      before?.(action);
      this.play(action);
    }
  }

  /** @internal `play` for a move that is known to be legal. */
  move(take: boolean): void {
    const { table } = this;
    if (take) {
      table.take();
      if (table.cardsLeft > 0) table.flip(this.deck[table.takenCount]);
    } else {
      table.pass();
    }
  }

  /** What the players can see. */
  position(): Position {
    return positionOf(this.table);
  }

  /** By seat: card points less chips, as they stand now. The lowest wins. */
  scores(): number[] {
    return this.table.gameScores();
  }

  /** By seat: the share of the win if the game ended now. */
  winShares(): number[] {
    return this.table.winShares();
  }

  clone(): Game {
    const copy = new Game(this.table.rules);
    copy.table.copyFrom(this.table);
    copy.deck.set(this.deck);
    copy.firstPlayer = this.firstPlayer;
    copy.origin = this.origin;
    return copy;
  }

  /** The whole game as plain data. It includes the deck, so don't show it to a player. */
  save(): GameState {
    const { table } = this;
    const rules = rulesOptionsOf(table.rules);
    return {
      players: this.players,
      ...(Object.keys(rules).length > 0 && { rules }),
      deck: Array.from(this.deck.subarray(0, table.rules.played)),
      firstPlayer: this.firstPlayer,
      moves: this.moves(),
    };
  }

  /** @internal The moves so far, as `save` gives them. */
  moves(): string {
    const [taken, tokens] = this.origin ?? [];
    return (movesOf(this.table.history().slice(taken)) + 'p'.repeat(this.table.tokens)).slice(tokens);
  }
}
