import { z } from 'zod';
import { actionOf, ACTIONS } from '../../env/action.js';
import { type Agent, decide, isAgent, type Policy, policyOf } from '../../env/agent.js';
import { Random, seedSchema } from '../../env/random.js';
import { readPosition } from '../../env/read-position.js';
import type { Table } from '../../env/table.js';
import { validate } from '../../input/validate.js';
import { advicePolicy } from '../baselines.js';
import { sharesAfterTake } from '../network.js';
import { checkSolvable, solvingCost } from '../solver/budget.js';
import {
  type MoveValues,
  type Objective,
  OBJECTIVES,
  prefersTake,
  Solver,
  type Values,
} from '../solver/solver.js';
import { playoutValues } from './estimates.js';

/** Solving costs no more than estimating up to here, which covers two cards at every table of the named rules. */
const CHEAP = 50_000;

const outlookSchema = z.strictObject({
  winShares: z.array(z.number()).describe("Each seat's expected share of the win."),
  scores: z.array(z.number()).optional().describe("Each seat's expected final score."),
});

/** The shape of an `Analysis`. */
export const analysisSchema = z.strictObject({
  action: z.enum(ACTIONS).describe('The recommended move.'),
  exact: z.boolean().describe('Whether the figures are those of exact play, rather than estimates.'),
  take: outlookSchema.describe('What taking leads to.'),
  pass: outlookSchema.nullable().describe('What passing leads to; null for a player with no chips.'),
  warnings: z.array(z.string()).optional().describe('What had to be guessed about the position.'),
});

/** The recommended move, and what each move leads to. Arrays are by seat. */
export type Analysis = z.output<typeof analysisSchema>;

/** How to analyse a position. */
export interface AnalysisOptions {
  /** Whose estimates to give when the position is not solved. */
  agent: Agent;
  /** Solve the position or refuse it. Without this, it is solved only when that is quick. */
  exact?: boolean;
  /** Default `win`. */
  objective?: Objective;
  /** Seeds the playouts. Default 1. */
  seed?: number;
}

const optionsSchema = z.strictObject({
  agent: z.custom<Agent>(isAgent, 'expected an agent with a synchronous act()'),
  exact: z.boolean().default(false),
  objective: z.enum(OBJECTIVES).default('win'),
  seed: seedSchema.default(1),
});

/** Throws the `InputError` that `analyze` would for a table beyond the solver or the agent, without the work. */
export function checkAnalysisBudget(table: Table, { agent, exact }: AnalysisOptions): void {
  if (exact) checkSolvable(table);
  else if (solvingCost(table) > CHEAP) policyOf(agent).checkRules?.(table.rules);
}

function fromValues(
  table: Table,
  { take, pass }: MoveValues,
  objective: Objective,
  exact: boolean,
): Analysis {
  const outlook = (values: Values): Analysis['take'] => ({
    winShares: values.slice(0, table.players),
    scores: values.slice(table.players),
  });
  const action = actionOf(prefersTake(take, pass, table.player, objective));
  return { action, exact, take: outlook(take), pass: pass && outlook(pass) };
}

function estimate(table: Table, policy: Policy, objective: Objective, seed: number): Analysis {
  const winShares = policy.winShares?.bind(policy);
  if (!winShares || objective === 'score') {
    // A search for every move of every playout would take minutes.
    const player = policy.playouts === undefined ? policy : advicePolicy;
    return fromValues(table, playoutValues(table, player, seed), objective, false);
  }
  const passed = table.forced ? null : table.clone();
  passed?.pass();
  return {
    // A model's own move is sounder than the gap between two of its estimates.
    action: actionOf(decide(policy, table, new Random(seed, 'agent'))),
    exact: false,
    take: { winShares: sharesAfterTake(table, winShares) },
    pass: passed && { winShares: winShares(passed) },
  };
}

/** Recommends a move, and gives each seat's win share after taking and after passing. */
export function analyze(position: unknown, options: AnalysisOptions): Analysis {
  const { agent, exact, objective, seed } = validate(optionsSchema, options, 'options');
  const { table, warnings } = readPosition(position);
  checkAnalysisBudget(table, options);
  const analysis =
    exact || solvingCost(table) <= CHEAP
      ? fromValues(table, new Solver(objective).solve(table), objective, true)
      : estimate(table, policyOf(agent), objective, seed);
  return warnings.length > 0 ? { ...analysis, warnings } : analysis;
}
