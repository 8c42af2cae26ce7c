import * as z from 'zod';
import { validate } from '../input/validate.js';
import { againstSchema, Arena, type ArenaOptions, arenaSchema, type Opposition } from './arena.js';
import { type AgentChoice, agentChoiceSchema } from './entrants.js';
import { gamesInDeal } from './match.js';
import { type Interval, meanOf, sequentialInterval } from './statistics.js';

/** Whom `compare` compares, and against whom. */
export interface CompareOptions extends ArenaOptions {
  /** A and B. The result is A's win share less B's. */
  agents: readonly [AgentChoice, AgentChoice];
  /** The field that both play. Each opponent counts the same. Default: the baseline bots. */
  against?: readonly Opposition[];
  /** The most deals to play against each opponent. Default 20,000. */
  deals?: number;
  /** A difference in win share that is too small to matter, from 0 to 1. Default 0.01. */
  margin?: number;
}

/** What was shown of A: `equal` means within the margin of B, and `undecided` that the deals ran out first. */
export type Verdict = 'better' | 'worse' | 'equal' | 'undecided';

/** A's win share less B's, on the same deals. */
export interface Difference {
  difference: number;
  /** A 95% interval that allows for stopping early. */
  interval: Interval;
  /** Those of A and B together. */
  games: number;
}

/** What `compare` found: the mean difference over the field, and its parts. */
export interface Comparison extends Difference {
  verdict: Verdict;
  seed: number;
  /** The names of A and B. */
  agents: [string, string];
  /** One for each opponent, in order. `winShares` are A's and B's. */
  results: ({ opponent: string; winShares: [number, number] } & Difference)[];
}

const compareSchema = arenaSchema.extend({
  agents: z.tuple([agentChoiceSchema, agentChoiceSchema]).readonly(),
  against: againstSchema,
  deals: z.int().min(1).max(1_000_000).default(20_000),
  margin: z.number().min(0).max(1).default(0.01),
}) satisfies z.ZodType<unknown, CompareOptions>;

/** The test looks after this many deals, and again after as many more or a fifth more, whichever is larger. */
const FIRST_LOOK = 50;

function verdictOf([low, high]: Interval, margin: number): Verdict {
  if (low > 0) return 'better';
  if (high < 0) return 'worse';
  return -margin < low && high < margin ? 'equal' : 'undecided';
}

/** Calls for more and more deals, until their differences give a verdict or `maxDeals` have been played. */
export async function sequentialTest(
  play: (firstDeal: number, deals: number) => Promise<Iterable<number>>,
  maxDeals: number,
  margin: number,
): Promise<{ difference: number; interval: Interval; verdict: Verdict }> {
  const differences: number[] = [];
  for (;;) {
    const played = differences.length;
    const deals = Math.min(Math.max(FIRST_LOOK, Math.ceil(played / 5)), maxDeals - played);
    for (const difference of await play(played, deals)) differences.push(difference);
    const { mean, interval } = sequentialInterval(differences);
    const verdict = verdictOf(interval, margin);
    if (verdict !== 'undecided' || played + deals === maxDeals)
      return { difference: mean, interval, verdict };
  }
}

/**
 * Tells whether A is better than B against a field. Both play the same deals against the same opponents, and never
 * each other, until a sequential test can tell. At most one comparison in twenty gives a wrong verdict.
 */
export async function compare(options: CompareOptions): Promise<Comparison> {
  const settings = validate(compareSchema, options, 'options');
  const arena = new Arena(settings, settings.agents, settings.against);
  try {
    const pair = await arena.entrants.enter(settings.agents);
    const field = await arena.enterOpponents(settings.against);
    const matches = field.flatMap(({ places }) => pair.map((agent) => arena.match(agent, places)));
    // By opponent, the win shares of A and of B in each deal.
    const sides = field.map((): number[][] => [[], []]);

    const play = async (firstDeal: number, deals: number): Promise<number[]> => {
      await arena.scheduler.play(matches, { firstDeal, deals }, ({ shares }, match) => {
        const side = sides.flat()[match];
        for (const share of shares) side.push(share);
      });
      return Array.from({ length: deals }, (_, index) =>
        meanOf(sides.map(([a, b]) => a[firstDeal + index] - b[firstDeal + index])),
      );
    };
    const found = await sequentialTest(play, settings.deals, settings.margin);

    const games = 2 * sides[0][0].length * gamesInDeal(matches[0]);
    const results = sides.map(([a, b], index): Comparison['results'][number] => {
      const { mean, interval } = sequentialInterval(a.map((share, deal) => share - b[deal]));
      return {
        opponent: field[index].name,
        winShares: [meanOf(a), meanOf(b)],
        difference: mean,
        interval,
        games,
      };
    });
    const { names } = arena.entrants;
    const { seed } = arena.terms;
    return { ...found, games: games * field.length, seed, agents: [names[pair[0]], names[pair[1]]], results };
  } finally {
    await arena.close();
  }
}
