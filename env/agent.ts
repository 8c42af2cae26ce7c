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

/** How the built-in agents play: straight from the table, with no position to build and check. */
export interface Policy {
  /** The probability of taking. The mover has a choice, and the table must be left as it is. */
  takeChance(table: Table, random: Random): number;
  /** The same for many tables, from a policy that answers faster in batches. Only a user's file draws from `randoms`. */
  takeChances?(tables: readonly Table[], randoms?: readonly Random[]): number[];
  /** Who takes its seat for one game, from a policy that stands for many players. */
  forGame?(random: Random): Policy;
  /** Estimated win shares by seat, from a policy that has them. */
  winShares?(table: Table): number[];
  /** `takeChances` and `winShares` together, from a policy that finds both in one pass. */
  assess?(tables: readonly Table[]): Assessment[];
  /** Throws an `InputError` if the policy cannot play under these rules, and gives a warning if it may play badly. */
  checkRules?(rules: Rules): string | void;
  /** Playouts spent on a move, for a policy that searches. */
  readonly playouts?: number;
  /** Roughly what a move takes, for a policy that must wait for another process. */
  readonly microseconds?: number;
  /** Identifies the weights, for a policy that has them. */
  readonly checksum?: string;
}

export function playsRules(policy: Policy, rules: Rules): boolean {
  try {
    policy.checkRules?.(rules);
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
  const assessed = policy.assess?.(positions.map(({ table }) => table).filter(({ forced }) => !forced));
  return positions.map(({ table, warnings }, index) => {
    const random = new Random(seed + index, 'agent');
    const { take, winShares } = (!table.forced && assessed?.shift()) || {
      take: table.forced ? 1 : policy.takeChance(table, random),
      winShares: policy.winShares?.(table),
    };
    const decision: Decision = {
      action: actionOf(table.forced || chooseTake(take, temperature, random)),
      probabilities: { take, pass: 1 - take },
    };
    if (winShares) decision.winShares = winShares;
    const caveat = policy.checkRules?.(table.rules);
    if (caveat || warnings.length > 0) decision.warnings = caveat ? [...warnings, caveat] : warnings;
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
    const random =
      source instanceof Random ? source : new Random(source ? source.next() * 2 ** 32 : freshSeed());
    return actionOf(decide(this.policy, table, random));
  }

  decide(position: Position, options: DecideOptions = {}): Decision {
    const { temperature, seed = freshSeed() } = validate(decideSchema, options, 'options');
    return decisionsOf(this.policy, [this.read(position)], temperature, seed)[0];
  }

  private read(position: Position): ReadPosition {
    const read = readPosition(position);
    this.policy.checkRules?.(read.table.rules);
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
    options?: ErrorOptions,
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

/** Where an agent that waits for a process keeps what it adds to its policy. */
export const POLICY = Symbol('policy');

/** The policy behind a built-in agent, or one that asks any other agent with a position. */
export function policyOf(agent: Agent & { [POLICY]?: Partial<Policy> }): Policy {
  if (agent instanceof PolicyAgent) return agent.policy;
  if (!isAgent(agent))
    throw new InputError(`the agent is ${quote(agent)}, expected an object with a synchronous act()`);
  return {
    takeChance: (table, random) => Number(askAgent(agent, () => shownPosition(table), random)),
    ...agent[POLICY],
  };
}
