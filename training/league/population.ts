// Scripted styles, evolved to be hard for the learner. The run's own games rate them, so evolution plays none.
import { Random } from '../../env/random.js';
import { tableSizesOf, type TrainConfig } from '../config.js';
import { noTraits, TRAIT_RANGES, type Traits } from '../../agents/styles.js';

/** Each table size has this many styles of its own, since what is hard at one size is not at another. */
export const STYLES_PER_SIZE = 32;
/** A generation ends when each of its styles has this many games to its name. */
const GAMES_TO_RATE = 128;
const SURVIVORS = 16;
const PARENTS = 8;
/** Styles drawn afresh in each generation, which keep it from closing in on one idea. */
const IMMIGRANTS = 3;
const MUTATION_RATE = 0.4;
const MUTATION_SIZE = 0.25;

/** A win in whole units that any tie divides evenly, so that tallies add up alike in any order. */
export const WIN_UNITS = 420;

/** The learner's record alone against copies of a style. Wins are in `WIN_UNITS`. */
export interface Tally {
  readonly games: number;
  readonly wins: number;
}

export interface EvolvedStyle extends Tally {
  /** For each of `TRAIT_RANGES`: where the trait lies in its range, from 0 to 1. */
  readonly genes: readonly number[];
}

/** `STYLES_PER_SIZE` styles for each of `tableSizesOf` the run, in that order; or none, if it evolves none. */
export type Population = readonly EvolvedStyle[];

export function traitsOf({ genes }: EvolvedStyle): Traits {
  const traits = Object.entries(TRAIT_RANGES).map(([name, [low, high]], index) => [
    name,
    low + genes[index] * (high - low),
  ]);
  return Object.assign(noTraits(), Object.fromEntries(traits) as Partial<Traits>);
}

function newcomer(gene: (index: number) => number): EvolvedStyle {
  return { genes: Object.keys(TRAIT_RANGES).map((_, index) => gene(index)), games: 0, wins: 0 };
}

export function initialPopulation(config: TrainConfig): Population {
  const random = new Random(config.seed, 'league', -1);
  const length = config.league.evolved > 0 ? STYLES_PER_SIZE * tableSizesOf(config).length : 0;
  return Array.from({ length }, () => newcomer(() => random.next()));
}

/** Uniform crossover, and then mutation. */
function breed(parents: Population, random: Random): EvolvedStyle {
  const pair = [random.pick(parents), random.pick(parents)];
  return newcomer((index) => {
    const change = random.chance(MUTATION_RATE) ? MUTATION_SIZE * (random.next() - random.next()) : 0;
    return Math.max(0, Math.min(1, random.pick(pair).genes[index] + change));
  });
}

/** Survivors keep their places, and half of their record, since the learner moves on. */
function nextGeneration(styles: Population, random: Random): Population {
  const hardestFirst = styles.toSorted((a, b) => a.wins / a.games - b.wins / b.games);
  return styles.map((style) => {
    const rank = hardestFirst.indexOf(style);
    if (rank < SURVIVORS) return { ...style, games: style.games / 2, wins: style.wins / 2 };
    if (rank >= styles.length - IMMIGRANTS) return newcomer(() => random.next());
    return breed(hardestFirst.slice(0, PARENTS), random);
  });
}

/** Adds an iteration's `tallies`, by style, and breeds each table size whose styles have all been rated. */
export function evolve(population: Population, tallies: readonly Tally[], random: Random): Population {
  const rated = population.map(({ genes, games, wins }, index) => ({
    genes,
    games: games + tallies[index].games,
    wins: wins + tallies[index].wins,
  }));
  const next: EvolvedStyle[] = [];
  for (let first = 0; first < rated.length; first += STYLES_PER_SIZE) {
    const styles = rated.slice(first, first + STYLES_PER_SIZE);
    next.push(
      ...(styles.every(({ games }) => games >= GAMES_TO_RATE) ? nextGeneration(styles, random) : styles),
    );
  }
  return next;
}
