import * as z from 'zod';
import { actionOf, ACTIONS } from '../../env/action.js';
import {
  type Agent,
  decide,
  isAgent,
  playsRules,
  type Policy,
  PolicyAgent,
  policyOf,
  Rule,
} from '../../env/agent.js';
import { Random, seedSchema } from '../../env/random.js';
import { readPosition } from '../../env/read-position.js';
import type { Rules } from '../../env/rules.js';
import type { Table } from '../../env/table.js';
import { InputError } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { checkSolvable, solvingCost } from '../solver/budget.js';
import {
  hasWinInHand,
  type Objective,
  OBJECTIVES,
  prefersTake,
  Solver,
  type Values,
} from '../solver/solver.js';
import { playoutValues, type PlayoutValues, usualTaker } from './playouts.js';
import { type Ground, reasonFor } from './reasons.js';
import { profiledSeats, ProfilePolicy, standIn } from './stand-ins.js';

/** Solving costs no more than playing out up to here, which covers two cards at every table of the named rules. */
const CHEAP = 50_000;
/** A game counts as lost when neither move wins this often. */
const LOST = 0.005;
const TIE = 1e-9;

const outlookSchema = z.strictObject({
  winShares: z.array(z.number()).describe("Each seat's expected share of the win."),
  scores: z.array(z.number()).optional().describe("Each seat's expected final score."),
});

/** The shape of an `Analysis`. */
export const analysisSchema = z.strictObject({
  action: z.enum(ACTIONS).describe('The recommended move.'),
  reason: z.string().describe("What speaks for the move. It never tells of the others' chips."),
  close: z
    .boolean()
    .describe("Whether it is too close to call: the mover's two figures lie within the margin."),
  margin: z
    .number()
    .describe("The sampling error of the gap between the mover's two figures: in win share, or in points."),
  exact: z.boolean().describe('Whether the figures are those of exact play, rather than estimates.'),
  strangers: z
    .boolean()
    .optional()
    .describe('Whether the figures assume that an opponent who is unknown plays as the coach does.'),
  profiled: z
    .boolean()
    .optional()
    .describe(
      'Whether they assume that an unknown opponent plays as their profile from the earlier games foresees.',
    ),
  take: outlookSchema.describe('What taking leads to.'),
  pass: outlookSchema.nullable().describe('What passing leads to; null for a player with no chips.'),
  warnings: z
    .array(z.string())
    .optional()
    .describe('What had to be guessed about the position, and which agent may play its rules badly.'),
});

/** The recommended move, and what each move leads to. Arrays are by seat. */
export type Analysis = z.output<typeof analysisSchema>;

/** How to analyse a position. */
export interface AnalysisOptions {
  /** The coach: it plays on for the mover and for unknown opponents whom no profile suits better, and settles a move that is too close to call. */
  agent: Agent;
  /** Who the others are, in the order of play after the mover; null for one who is unknown. Default: all unknown. */
  opponents?: readonly (Agent | null)[];
  /** What the reason calls each seat. Default: "you" for the mover, and "seat 1" and so on. */
  names?: readonly string[];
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
  names: z.array(z.string()).optional(),
  exact: z.boolean().optional(),
  objective: z.enum(OBJECTIVES).optional(),
  seed: seedSchema.optional(),
});

/**
 * An opponent as hints, reviews and the server know it: a built-in agent that plays these rules. Anybody else is
 * unknown, since an outside bot may be slow or keep state, and cannot be asked about thousands of imagined games.
 */
export function knownOpponent(agent: unknown, rules: Rules): PolicyAgent | null {
  return agent instanceof PolicyAgent && playsRules(agent.policy, rules) ? agent : null;
}

/** Exact play is the best guess only where nothing is known of how the opponents play. */
function isSolved(table: Table, { exact, opponents = [] }: AnalysisOptions): boolean {
  return exact || (solvingCost(table) <= CHEAP && !opponents.some(Boolean));
}

/**
 * Throws the `InputError` that `analyze` would for a table beyond the solver or the agents, without the work.
 * It returns the warnings of the agents that may play these rules badly.
 */
export function checkAnalysisBudget(table: Table, options: AnalysisOptions): string[] {
  const { agent, opponents, names, exact } = options;
  if (opponents && opponents.length !== table.players - 1) {
    throw new InputError(
      `opponents lists ${opponents.length}, expected ${table.players - 1}: one for each player but the mover`,
    );
  }
  if (names && names.length !== table.players)
    throw new InputError(`names lists ${names.length}, expected ${table.players}: one for each seat`);
  if (exact && opponents?.some(Boolean))
    throw new InputError(
      'exact play has every seat play exactly, so it takes no opponents: leave out one of the two',
    );
  const solved = isSolved(table, options);
  if (solved) checkSolvable(table);
  const players = solved ? [] : [agent, ...(opponents ?? [])];
  return [...new Set(players.flatMap((one) => (one ? policyOf(one).checkRules(table.rules) : [])))];
}

/** Who plays on in each seat. */
function seatsOf(table: Table, coach: Policy, { opponents = [], seed = 1 }: AnalysisOptions): Policy[] {
  const { player, players } = table;
  // The figure for taking must be that of holding on to a certain win, which the coach might not.
  const keeper = new Rule((at, random) => (hasWinInHand(at) ? 1 : coach.takeChance(at, random)));
  const agents = Array.from(
    { length: players },
    (_, seat) => opponents[(seat - player - 1 + players) % players],
  );
  const unknown = [...agents.keys()].filter((seat) => seat !== player && !agents[seat]);
  const profiled = profiledSeats(table, unknown, coach, new Random(seed, 'agent'));
  return agents.map((known, seat) => {
    if (seat === player) return hasWinInHand(table) ? keeper : coach;
    if (known) return standIn(policyOf(known));
    return profiled.includes(seat) ? new ProfilePolicy(table) : coach;
  });
}

/** Whether to take, and on what ground. `coach` settles a close call, which a solved position never is. */
function verdictOf(
  table: Table,
  { take, pass, winMargin, scoreMargin }: PlayoutValues,
  { exact, objective = 'win', seed = 1 }: AnalysisOptions,
  coach?: Policy,
): { takes: boolean; ground: Ground; close?: boolean } {
  const { player, players, cardsLeft } = table;
  if (!pass) return { takes: true, ground: 'forced' };
  const gain = take[player] - pass[player];
  const saving = pass[players + player] - take[players + player];
  const better = prefersTake(take, pass, player, objective);
  if (objective === 'score') return { takes: better, ground: 'score', close: Math.abs(saving) < scoreMargin };
  if (hasWinInHand(table) && (better || !exact)) return { takes: true, ground: 'win in hand' };
  if (!exact && cardsLeft === 0 && take[player] > 0 && gain > -TIE)
    return { takes: true, ground: 'shared win' };
  if (Math.abs(gain) > winMargin + TIE) return { takes: gain > 0, ground: 'chance' };
  if (Math.max(take[player], pass[player]) < LOST && Math.abs(saving) > scoreMargin + TIE)
    return { takes: saving > 0, ground: 'lost' };
  if (!coach) return { takes: better, ground: Math.abs(saving) > TIE ? 'score' : 'even' };
  // The coach has learnt from far more games than these playouts, so it is overruled only by a clear gap.
  return { takes: decide(coach, table, new Random(seed, 'agent')), ground: 'even', close: true };
}

/** The one source of every hint, analysis and review: the move, its figures and its reason come from one estimate. */
export function judge(table: Table, options: AnalysisOptions): Analysis {
  const { agent, opponents = [], names, objective, seed = 1 } = options;
  const { players } = table;
  const solver = isSolved(table, options) ? new Solver(objective) : undefined;
  const coach = solver ?? standIn(policyOf(agent));
  const seats = solver ? Array.from({ length: players }, () => solver) : seatsOf(table, coach, options);
  const values = solver
    ? { ...solver.solve(table), winMargin: 0, scoreMargin: 0 }
    : playoutValues(table, seats, { seed });
  const { takes, ground, close = false } = verdictOf(table, values, options, solver ? undefined : coach);
  const taker = table.forced ? undefined : usualTaker(table, seats, seed);
  const profiled = seats.filter((policy) => policy instanceof ProfilePolicy).length;
  const outlook = (of: Values): Analysis['take'] => ({
    winShares: of.slice(0, players),
    scores: of.slice(players),
  });
  return {
    action: actionOf(takes),
    reason: reasonFor(table, { takes, ground, taker }, names),
    close,
    margin: objective === 'score' ? values.scoreMargin : values.winMargin,
    exact: solver !== undefined,
    strangers: !solver && opponents.filter(Boolean).length + profiled < players - 1,
    ...(profiled > 0 && { profiled: true }),
    take: outlook(values.take),
    pass: values.pass && outlook(values.pass),
  };
}

/** Recommends a move with a reason, and gives each seat's win share and score after taking and after passing. */
export function analyze(position: unknown, given: AnalysisOptions): Analysis {
  const options = validate(optionsSchema, given, 'options');
  const { table, warnings } = readPosition(position);
  warnings.push(...checkAnalysisBudget(table, options));
  const analysis = judge(table, options);
  return warnings.length > 0 ? { ...analysis, warnings } : analysis;
}
