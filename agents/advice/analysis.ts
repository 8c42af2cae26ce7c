import { z } from 'zod';
import { type Agent, isAgent, policyOf } from '../../env/agent.js';
import { seedSchema } from '../../env/random.js';
import { readPosition } from '../../env/read-position.js';
import type { Table } from '../../env/table.js';
import { InputError } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { checkSolvable } from '../solver/budget.js';
import { type Objective, OBJECTIVES } from '../solver/solver.js';
import { type Analysis, isSolved, judge, type JudgeOptions } from './judge.js';

export { type Analysis, analysisSchema } from './judge.js';

/** How to analyse a position. */
export interface AnalysisOptions {
  /** The coach: it plays on for the mover, and has the last word on a move that is too close to call. */
  agent: Agent;
  /** Who the others are, in the order of play after the mover; null for one who is unknown. Default: all unknown. */
  opponents?: readonly (Agent | null)[];
  /** Solve the position or refuse it. Without this, it is solved only when that is quick and no opponent is known. */
  exact?: boolean;
  /** Default `win`. */
  objective?: Objective;
  /** Seeds the playouts. Default 1. */
  seed?: number;
}

const agentSchema = z.custom<Agent>(isAgent, 'expected an agent with a synchronous act()');
const optionsSchema = z.strictObject({
  agent: agentSchema,
  opponents: z.array(agentSchema.nullable()).optional(),
  exact: z.boolean().default(false),
  objective: z.enum(OBJECTIVES).default('win'),
  seed: seedSchema.default(1),
});

function judgeOptionsOf({ agent, opponents, seed = 1, ...options }: AnalysisOptions): JudgeOptions {
  return {
    ...options,
    seed,
    coach: policyOf(agent),
    opponents: opponents?.map((one) => one && policyOf(one)),
  };
}

/**
 * Throws the `InputError` that `analyze` would for a table beyond the solver or the agents, without the work.
 * It returns the warnings of the agents that may play these rules badly.
 */
export function checkAnalysisBudget(table: Table, given: AnalysisOptions): string[] {
  const options = judgeOptionsOf(given);
  const { coach, opponents } = options;
  if (opponents && opponents.length !== table.players - 1) {
    throw new InputError(
      `opponents lists ${opponents.length}, expected ${table.players - 1}: one for each player but the mover`,
    );
  }
  const solved = isSolved(table, options);
  if (solved) checkSolvable(table);
  const policies = solved ? [] : [coach, ...(opponents ?? [])];
  return [...new Set(policies.flatMap((policy) => policy?.checkRules?.(table.rules) ?? []))];
}

/** Recommends a move with a reason, and gives each seat's win share and score after taking and after passing. */
export function analyze(position: unknown, given: AnalysisOptions): Analysis {
  const options = validate(optionsSchema, given, 'options');
  const { table, warnings } = readPosition(position);
  warnings.push(...checkAnalysisBudget(table, options));
  const analysis = judge(table, judgeOptionsOf(options));
  return warnings.length > 0 ? { ...analysis, warnings } : analysis;
}
