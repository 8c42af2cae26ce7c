import * as z from 'zod';
import { InputError, isInputError, messageOf, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { type Action, actionOf, ACTIONS, isTake } from './action.js';
import { positionFor } from './game.js';
import type { Position } from './position.js';
import { freshSeed, Random, seedSchema } from './random.js';
import { type ReadPosition, readPosition } from './read-position.js';
import type { Rules } from './rules.js';
import type { Table } from './table.js';

/** A source of numbers from 0 up to 1. An agent that draws only from it repeats under a seed. */
export interface RandomSource {
  next(): number;
}

/** A synchronous player. Any object of this shape can sit in an environment or be evaluated. */
export interface Agent {
  readonly name: string;
  act(position: Position, random?: RandomSource): Action;
  /** Ends the process behind it, if it has one. */
  close?(): Promise<void>;
}

/** An agent with a process behind it. */
export type ClosableAgent = Required<Agent>;

/** A player that answers many positions at once, in its own time: a server, or a bot in another process. */
export interface AsyncAgent {
  readonly name: string;
  /** The arena gives a seed for each position. An agent that tosses its coins from them repeats. */
  actBatch(positions: readonly Position[], seeds?: readonly number[]): Promise<Action[]>;
  /** Frees its processes or connections. */
  close(): Promise<void>;
}

/** What a policy makes of a table: its probability of taking, and any win shares by seat. */
export interface Assessment {
  readonly take: number;
  readonly winShares?: number[];
}

/**
 * The one kind of player inside the package. It plays straight from the table, with no position to build and check.
 * Every policy has every member, and the defaults are those of a quick bot.
 */
export abstract class Policy {
  /** Whether it answers faster about many tables at once, as a network or a process does. Any other moves inline. */
  readonly batched: boolean = false;
  /** Playouts spent on a move. */
  readonly playouts: number = 0;
  /** Roughly what a move takes. */
  readonly microseconds: number = 0.1;
  /** Identifies its weights, and is empty if it has none. */
  readonly checksum: string = '';
  /** Whether `assess` gives win shares. */
  readonly hasWinShares: boolean = false;

  /** The probability of taking. The mover has a choice, and the table must be left as it is. */
  abstract takeChance(table: Table, random: Random): number;

  takeChances(tables: readonly Table[], randoms: readonly Random[]): number[] {
    return tables.map((table, row) => this.takeChance(table, randoms[row]));
  }

  /** Here a move may be forced. */
  assess(tables: readonly Table[], randoms: readonly Random[]): Assessment[] {
    return tables.map((table, row) => ({ take: table.forced ? 1 : this.takeChance(table, randoms[row]) }));
  }

  /** Who takes its seat for a series. Only a policy that stands for many players gives another than itself. */
  seated(_random: Random): Policy {
    return this;
  }

  /** Throws an `InputError` if it cannot play under these rules, and gives warnings if it may play badly. */
  checkRules(_rules: Rules): string[] {
    return [];
  }
}

/** A policy that is one function. */
export class Rule extends Policy {
  constructor(readonly takeChance: Policy['takeChance']) {
    super();
  }
}

export function playsRules(policy: Policy, rules: Rules): boolean {
  try {
    policy.checkRules(rules);
    return true;
  } catch (error) {
    if (isInputError(error)) return false;
    throw error;
  }
}

/**
 * Picks a move from a probability. Temperature 0 picks the likelier move and tosses a coin at even odds,
 * and 1 follows the probability.
 */
export function chooseTake(takeChance: number, temperature: number, random: Random): boolean {
  if (temperature === 0) return takeChance === 0.5 ? random.chance(0.5) : takeChance > 0.5;
  if (temperature === 1) return random.chance(takeChance);
  const logit = Math.log(takeChance / (1 - takeChance));
  return random.chance(1 / (1 + Math.exp(-logit / temperature)));
}

/** The move of `policy` at `table`, forced or not. */
export function decide(policy: Policy, table: Table, random: Random, temperature = 0): boolean {
  return table.forced || chooseTake(policy.takeChance(table, random), temperature, random);
}

const chance = z.number().min(0).max(1);

export const decisionSchema = z.object({
  action: z.enum(ACTIONS),
  probabilities: z.object({ take: chance, pass: chance }).describe("The agent's own, before temperature."),
  winShares: z.array(z.number()).optional().describe('Estimates by seat, from a model trained on win share.'),
  warnings: z
    .array(z.string())
    .optional()
    .describe('What had to be guessed about the position, or why the agent may play it badly.'),
});

/** A move, with the probabilities behind it and, from a model that has them, the win shares by seat. */
export type Decision = z.output<typeof decisionSchema>;

/** Position i is decided under `seed` + i. */
export function decisionsOf(
  policy: Policy,
  positions: readonly ReadPosition[],
  temperature: number,
  seed: number,
): Decision[] {
  const randoms = positions.map((_, index) => new Random(seed + index, 'agent'));
  const assessed = policy.assess(
    positions.map(({ table }) => table),
    randoms,
  );
  return positions.map(({ table, warnings: guesses }, index) => {
    const { take, winShares } = assessed[index];
    const decision: Decision = {
      action: actionOf(table.forced || chooseTake(take, temperature, randoms[index])),
      probabilities: { take, pass: 1 - take },
    };
    if (winShares) decision.winShares = winShares;
    const warnings = [...guesses, ...policy.checkRules(table.rules)];
    if (warnings.length > 0) decision.warnings = warnings;
    return decision;
  });
}

/** How `decide` picks its move. */
export interface DecideOptions {
  /** 0 plays the likeliest move, 1 follows the agent's probabilities, and more is wilder. Default 0. */
  temperature?: number;
  /** Makes the decision repeatable. */
  seed?: number;
}

const decideSchema = z.strictObject({
  temperature: z.number().min(0).default(0),
  seed: seedSchema.optional(),
});

/** A bot or a model of this package, which can also say how sure it is. */
export interface BuiltInAgent extends Agent {
  /** What `POST /v1/act` answers for the same position, temperature and seed. */
  decide(position: Position, options?: DecideOptions): Decision;
}

/** The `Agent` face of a policy. */
export class PolicyAgent implements BuiltInAgent {
  constructor(
    readonly name: string,
    readonly policy: Policy,
  ) {}

  act(position: Position, source?: RandomSource): Action {
    const { table } = this.read(position);
    // A move's coin need not be secret, and `freshSeed` takes as long as a whole move of a small network.
    const random =
      source instanceof Random ? source : new Random((source?.next() ?? Math.random()) * 2 ** 32);
    return actionOf(decide(this.policy, table, random));
  }

  decide(position: Position, options: DecideOptions = {}): Decision {
    const { temperature, seed = freshSeed() } = validate(decideSchema, options, 'options');
    return decisionsOf(this.policy, [this.read(position)], temperature, seed)[0];
  }

  private read(position: Position): ReadPosition {
    const read = readPosition(position);
    this.policy.checkRules(read.table.rules);
    return read;
  }
}

/** An agent threw, timed out or moved illegally. Such a failure never counts as a move. */
export class AgentError extends Error {
  override readonly name = 'AgentError';

  /** `problem` follows the agent's name in the message. */
  constructor(
    readonly agent: string,
    readonly problem: string,
    readonly position: Position,
    options?: { cause?: unknown },
  ) {
    super(`agent ${JSON.stringify(agent)} ${problem}\nposition: ${JSON.stringify(position)}`, options);
  }
}

/** Reads an outside agent's answer, and blames the agent if it is no legal move. */
export function readAnswer(agent: string, answer: unknown, position: Position): boolean {
  let take: boolean;
  try {
    take = isTake(answer);
  } catch {
    throw new AgentError(agent, `answered ${quote(answer)}, expected "pass" or "take"`, position);
  }
  if (!take && position.chips[position.player] === 0)
    throw new AgentError(agent, 'passed with no chips', position);
  return take;
}

export function isAgent(value: unknown): value is Agent {
  return typeof value === 'object' && value !== null && 'act' in value && typeof value.act === 'function';
}

/** Whether an outside agent takes. An error shows a fresh `position()`, since the agent may have changed its own. */
export function askAgent(agent: Agent, position: () => Position, random: RandomSource): boolean {
  const shown = position();
  let answer: unknown;
  try {
    answer = agent.act(shown, random);
  } catch (cause) {
    if (cause instanceof AgentError) throw cause;
    throw new AgentError(agent.name, `threw: ${messageOf(cause)}`, position(), { cause });
  }
  return readAnswer(agent.name, answer, shown);
}

/** What an outside agent is shown of `table`. */
export function shownPosition(table: Table): Position {
  return positionFor(table, table.player, table.guessesChips);
}

/** The policy behind an agent of this package, or one that asks any other agent with a position. */
export function policyOf(agent: Agent): Policy {
  if (!isAgent(agent))
    throw new InputError(`the agent is ${quote(agent)}, expected an object with a synchronous act()`);
  if ('policy' in agent && agent.policy instanceof Policy) return agent.policy;
  return new Rule((table, random) => Number(askAgent(agent, () => shownPosition(table), random)));
}
