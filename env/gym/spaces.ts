import * as z from 'zod';
import { InputError } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { Game, positionFor } from '../game.js';
import { type Position, positionSchema } from '../position.js';
import { freshSeed, Random, seedSchema } from '../random.js';
import type { Rules } from '../rules.js';
import { NO_CARD } from '../table.js';

/** A set of observations or actions, as in Gymnasium. It samples from a generator of its own. */
export abstract class Space<Value> {
  private generator: Random | undefined = undefined;

  /** Accepts exactly the members of the space. */
  abstract readonly schema: z.ZodType<Value>;

  /** A random member. */
  abstract sample(): Value;

  contains(value: unknown): value is Value {
    return this.schema.safeParse(value).success;
  }

  /** Makes the samples repeat. Seeding an environment does not seed its spaces. */
  seed(seed: number): void {
    this.generator = new Random(validate(seedSchema, seed, 'seed'), 'space');
  }

  /** @internal Seeded when it is first needed, since some hosts forbid entropy at start-up. */
  protected get random(): Random {
    return (this.generator ??= new Random(freshSeed(), 'space'));
  }
}

/** The whole numbers from 0 to `n` − 1. */
export class Discrete extends Space<number> {
  readonly schema: z.ZodType<number>;

  constructor(readonly n: number) {
    super();
    this.schema = z.int().min(0).lt(n);
  }

  /** With a `mask`, one of the numbers whose entry is 1. */
  sample(mask?: ArrayLike<number>): number {
    if (!mask) return this.random.below(this.n);
    if (mask.length !== this.n)
      throw new InputError(`the mask has ${mask.length} entries, expected ${this.n}`);
    const allowed = Array.from(mask, (_, value) => value).filter((value) => mask[value]);
    if (allowed.length === 0) throw new InputError('the mask allows nothing, expected at least one 1');
    return this.random.pick(allowed);
  }
}

/** `n` zeros and ones: an action for each game of a batch. */
export class MultiBinary extends Space<Uint8Array> {
  readonly schema: z.ZodType<Uint8Array>;

  constructor(readonly n: number) {
    super();
    this.schema = z.custom<Uint8Array>(
      (value) => value instanceof Uint8Array && value.length === n && value.every((item) => item <= 1),
      `expected a Uint8Array of ${n} zeros and ones`,
    );
  }

  sample(): Uint8Array {
    return new Uint8Array(this.n).map(() => this.random.below(2));
  }
}

/** Flat arrays of one row, or of `rows` rows, whose columns each have a name and bounds. */
export class Box extends Space<Float32Array> {
  readonly shape: readonly number[];
  readonly schema: z.ZodType<Float32Array>;
  private readonly length: number;

  constructor(
    readonly names: readonly string[],
    readonly low: Float32Array,
    readonly high: Float32Array,
    rows?: number,
  ) {
    super();
    this.shape = rows === undefined ? [names.length] : [rows, names.length];
    this.length = (rows ?? 1) * names.length;
    this.schema = z.custom<Float32Array>().superRefine((value, context) => {
      const message = this.problem(value);
      if (message) context.addIssue({ code: 'custom', message, input: value });
    });
  }

  /** Uniform within the bounds, so rarely the view of a real game. */
  sample(): Float32Array {
    const { low, high, random } = this;
    return new Float32Array(this.length).map((_, at) =>
      random.between(low[at % low.length], high[at % low.length]),
    );
  }

  private problem(value: unknown): string | undefined {
    const { names, low, high, length } = this;
    if (!(value instanceof Float32Array) || value.length !== length)
      return `expected a Float32Array of ${length} numbers`;
    for (let at = 0; at < length; at++) {
      const column = at % names.length;
      if (value[at] >= low[column] && value[at] <= high[column]) continue;
      return `expected ${low[column]} to ${high[column]} at index ${at} (${names[column]}), not ${value[at]}`;
    }
    return undefined;
  }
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

function hasChips(
  { chips, tokens, history, earlier }: Position,
  rules: Rules,
  hiddenChips: boolean,
): boolean {
  const known = chips.filter((purse) => purse !== null);
  const unknown = known.reduce((rest, purse) => rest - purse, rules.players * rules.chips - tokens);
  if (hiddenChips) return known.length === 1 && unknown >= 0 && !history && !earlier;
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
