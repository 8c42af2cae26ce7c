import { z } from 'zod';
import { actionOf, ACTIONS } from '../../env/action.js';
import { decide, playsRules, type Policy } from '../../env/agent.js';
import { Random } from '../../env/random.js';
import type { Table } from '../../env/table.js';
import { TAKE_LOGIT } from '../../models/heads.js';
import { NetworkPolicy } from '../network.js';
import { COPY, fitOpponentModels } from '../search/opponent-model.js';
import { solvingCost } from '../solver/budget.js';
import {
  hasWinInHand,
  type MoveValues,
  type Objective,
  prefersTake,
  Solver,
  type Values,
} from '../solver/solver.js';
import {
  affordableMoves,
  type Player,
  type PlayoutOptions,
  playoutValues,
  type PlayoutValues,
  standIn,
} from './playouts.js';
import { reasonToPass, reasonToTake } from './reasons.js';

/** Solving costs no more than playing out up to here, which covers two cards at every table of the named rules. */
const CHEAP = 50_000;
/** A game counts as lost when neither move wins this often. */
const LOST = 0.005;
/** About how far a figure is out against unknown opponents. Overruling the coach by less than this loses games. */
const STRANGER_MARGIN = 0.1;
/** A model of an opponent that was fitted to a few moves can put each of the two figures that far out. */
const MODEL_MARGIN = 2 * STRANGER_MARGIN;
const TIE = 1e-9;

const outlookSchema = z.strictObject({
  winShares: z.array(z.number()).describe("Each seat's expected share of the win."),
  scores: z.array(z.number()).optional().describe("Each seat's expected final score."),
});

/** The shape of an `Analysis`. */
export const analysisSchema = z.strictObject({
  action: z.enum(ACTIONS).describe('The recommended move.'),
  reason: z.string().describe('What speaks for the move, in a sentence addressed to the player.'),
  close: z
    .boolean()
    .describe("Whether it is too close to call: the mover's two figures lie within the margin."),
  margin: z
    .number()
    .describe(
      "How far the gap between the mover's two figures may be out: in win share, or in points of score.",
    ),
  exact: z.boolean().describe('Whether the figures are those of exact play, rather than estimates.'),
  take: outlookSchema.describe('What taking leads to.'),
  pass: outlookSchema.nullable().describe('What passing leads to; null for a player with no chips.'),
  warnings: z
    .array(z.string())
    .optional()
    .describe('What had to be guessed about the position, and which agent may play its rules badly.'),
});

/** The recommended move, and what each move leads to. Arrays are by seat. */
export type Analysis = z.output<typeof analysisSchema>;

/** Who is at the table, and how to judge. */
export interface JudgeOptions extends Omit<PlayoutOptions, 'moves'> {
  /** Plays on for the mover, and is the starting point for every unknown opponent. */
  readonly coach: Policy;
  /** In the order of play after the mover; null for one who is unknown. */
  readonly opponents?: readonly (Policy | null)[];
  readonly exact?: boolean;
  readonly objective?: Objective;
}

/** Exact play is the best guess only where nothing is known of how the opponents play. */
export function isSolved(table: Table, { exact, opponents = [] }: Partial<JudgeOptions>): boolean {
  return exact || (solvingCost(table) <= CHEAP && opponents.every((opponent) => opponent === null));
}

/** By seat: a stranger as their moves so far show them, or nothing where the coach's own play fits those. */
function strangersOf(table: Table, coach: Policy): (Player | undefined)[] {
  if (!(coach instanceof NetworkPolicy)) return [];
  return fitOpponentModels(table, coach).map((model) =>
    model === COPY
      ? undefined
      : { mixed: true, takeChance: (at) => model(at, coach.evaluate(at)[TAKE_LOGIT]) },
  );
}

/** Both moves' values, and the coach's own move unless they were solved. */
interface Estimate extends PlayoutValues {
  coachTakes?: boolean;
}

/** How much more `seat` wins by the other move than by the one that `takes` stands for. */
function leadOver(takes: boolean, { take, pass }: MoveValues, seat: number): number {
  return (takes ? -1 : 1) * (take[seat] - (pass ?? take)[seat]);
}

function estimate(table: Table, { opponents = [], seed, playouts, ...options }: JudgeOptions): Estimate {
  const coach = standIn(options.coach);
  const known = Array.from({ length: table.players }, (_, seat) => {
    const turn = (seat - table.player + table.players) % table.players;
    const policy = turn === 0 ? coach : opponents[turn - 1];
    return policy && standIn(policy);
  });
  const strangers = known.every(Boolean) ? [] : strangersOf(table, coach);
  const seats = known.map((policy, seat): Player => policy ?? strangers[seat] ?? coach);
  if (hasWinInHand(table)) {
    // The figure for taking must be that of holding on to the win, which the coach might not.
    seats[table.player] = {
      takeChance: (at, random) => (hasWinInHand(at) ? 1 : coach.takeChance(at, random)),
    };
  }
  const copies = known.map((policy) => policy ?? coach);
  const moves = affordableMoves(copies);
  const values = playoutValues(table, seats, { seed, playouts, moves });
  const coachTakes = decide(coach, table, new Random(seed, 'agent'));
  /** How far the move that the coach would not make is ahead. */
  const lead = (of: MoveValues): number => leadOver(coachTakes, of, table.player);
  if (lead(values) > 0 && !known.every(Boolean)) {
    // A stranger may play otherwise than modelled, so the margin takes in what a copy of the coach would change.
    const isModelled = strangers.some(Boolean);
    const checks = isModelled && lead(values) > values.winMargin + MODEL_MARGIN;
    const second = checks ? playoutValues(table, copies, { seed, playouts, moves: moves / 3 }) : values;
    values.winMargin += Math.max(isModelled ? MODEL_MARGIN : STRANGER_MARGIN, lead(values) - lead(second));
  }
  return { ...values, coachTakes };
}

/** A move, whether it is too close to call, and its reason if that lies in the figures rather than on the table. */
interface Verdict {
  takes: boolean;
  close?: boolean;
  reason?: string;
}

function verdictOf(table: Table, values: Estimate, options: JudgeOptions): Verdict {
  const { take, pass, winMargin, scoreMargin, coachTakes } = values;
  const { player, players, cardsLeft } = table;
  const { exact, objective = 'win' } = options;
  if (!pass) return { takes: true, reason: 'You have no chips.' };
  const gain = take[player] - pass[player];
  const saving = pass[players + player] - take[players + player];
  const better = prefersTake(take, pass, player, objective);
  if (objective === 'score') {
    return { takes: better, close: Math.abs(saving) < scoreMargin, reason: 'It leaves you the lower score.' };
  }
  if (hasWinInHand(table) && (better || !exact)) {
    const how = cardsLeft === 0 ? 'Taking it' : 'Taking it and every card after it';
    return { takes: true, reason: `${how} wins the game.` };
  }
  if (!exact && cardsLeft === 0 && take[player] > 0 && gain >= -winMargin - TIE)
    return { takes: true, reason: 'Taking it shares the win.' };
  if (Math.abs(gain) > winMargin + TIE) return { takes: gain > 0 };
  if (Math.max(take[player], pass[player]) < LOST && Math.abs(saving) > scoreMargin + TIE)
    return { takes: saving > 0, reason: 'The win is out of reach, and this leaves you the lower score.' };
  if (coachTakes === undefined) return { takes: better };
  // The coach has learnt from far more games than these playouts, so it is overruled only by a clear gap.
  return { takes: coachTakes, close: true };
}

/**
 * Exact opponents spoil every plan that can be spoilt, and real ones often don't. This is the estimate, if the
 * history shows opponents against whom the coach's move clearly wins more than the exact one.
 */
function betterThanExact(table: Table, exactTakes: boolean, options: JudgeOptions): Estimate | undefined {
  const coach = standIn(options.coach);
  if (options.exact || options.objective === 'score' || table.forced || !table.hasHistory) return undefined;
  if (!(coach instanceof NetworkPolicy) || !playsRules(coach, table.rules)) return undefined;
  if (coach.takeChance(table) > 0.5 === exactTakes) return undefined;
  const values = estimate(table, options);
  return leadOver(exactTakes, values, table.player) > values.winMargin + STRANGER_MARGIN ? values : undefined;
}

function valuesOf(table: Table, options: JudgeOptions): { values: Estimate; exact: boolean } {
  if (!isSolved(table, options)) return { values: estimate(table, options), exact: false };
  const solved = { ...new Solver(options.objective).solve(table), winMargin: 0, scoreMargin: 0 };
  const better = betterThanExact(table, verdictOf(table, solved, options).takes, options);
  return { values: better ?? solved, exact: !better };
}

/** The one source of every hint, analysis and review: the move, its figures and its reason come from one estimate. */
export function judge(table: Table, options: JudgeOptions): Analysis {
  const { players } = table;
  const { values, exact } = valuesOf(table, options);
  const { takes, close = false, reason } = verdictOf(table, values, options);
  const outlook = (of: Values): Analysis['take'] => ({
    winShares: of.slice(0, players),
    scores: of.slice(players),
  });
  return {
    action: actionOf(takes),
    reason: reason ?? (takes ? reasonToTake(table) : reasonToPass(table)),
    close,
    margin: options.objective === 'score' ? values.scoreMargin : values.winMargin,
    exact,
    take: outlook(values.take),
    pass: values.pass && outlook(values.pass),
  };
}
