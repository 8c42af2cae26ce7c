// Styles that play well: families that each reason in one way, with constants tuned by play among their own kind.
import type { Random } from '../../env/random.js';
import { noTraits, TRAIT_RANGES, type Traits } from '../../agents/styles.js';

type Searched = keyof typeof TRAIT_RANGES;

const MILKING = ['milksUpTo', 'rivalLimit', 'rivalPerPoint'] as const;

/** The traits that each family has, beside milking. */
export const FAMILIES = {
  /** The emptier its purse, the larger the part of a card that it pays. */
  haggler: ['base', 'perPointShort', 'fadeCards', ...MILKING],
  /** It pays for the chance of a run. */
  collector: ['base', 'perPointOpen', 'perLink', 'comfortableChips', 'perChipShort', 'fadeCards', ...MILKING],
  /** It makes its chips last to the end. */
  pacer: ['base', 'perPoint', 'perChipBehindPace', ...MILKING],
  /** It plays against the others' hands and purses. */
  spoiler: ['base', 'perPointEarly', 'perPointShort', 'perPointSpoiled', 'perRivalChipShort', ...MILKING],
  allRounder: (Object.keys(TRAIT_RANGES) as Searched[]).filter((name) => name !== 'blunders'),
} satisfies Record<string, Searched[]>;

export type Family = keyof typeof FAMILIES;

/** Each family's genes for up to four players and for more, from `npm run bench -- tune-families`. */
// oxfmt-ignore
const TUNED: Record<Family, number[][]> = {
  haggler: [[0.93, 0.94, 0.92, 0.91, 0.09, 0.89], [0.86, 0.98, 0.98, 0.5, 0.2, 0.72]],
  collector: [[0.42, 0.92, 0.83, 0.92, 0.89, 0.98, 0.64, 0.35, 0.77], [0.52, 0.97, 0.6, 0.85, 0.66, 0.95, 0.6, 0.37, 0.6]],
  pacer: [[0.47, 0.67, 0.73, 0.75, 0.2, 0.88], [0.32, 0.76, 0.43, 0.28, 0.4, 0.62]],
  spoiler: [[0.58, 0.95, 0.73, 0.05, 0.79, 0.91, 0.09, 0.94], [0.51, 0.98, 0.75, 0.04, 0.76, 0.63, 0.14, 0.78]],
  allRounder: [
    [0.58, 0.37, 0.12, 0.49, 0.12, 0.34, 0.36, 0.62, 0.94, 0.7, 0.96, 0.5, 0.2, 0.82, 0.34, 0.11, 0.83, 0.63, 0.36],
    [0.52, 0.17, 0.68, 0.21, 0.19, 0.5, 0.36, 0.76, 0.92, 0.6, 0.8, 0.37, 0.44, 0.54, 0.42, 0.18, 0.6, 0.59, 0.32],
  ],
};

/** `genes` say where each of a family's traits lies in its range, from 0 to 1. */
export function traitsIn(family: Family, genes: readonly number[]): Traits {
  const traits = noTraits();
  FAMILIES[family].forEach((name, index) => {
    const [low, high] = TRAIT_RANGES[name];
    traits[name] = low + (high - low) * Math.max(0, Math.min(1, genes[index]));
  });
  return traits;
}

/** No two people tune a bot alike, so each gene strays by up to this much. */
const SPREAD = 0.2;

/** A style of any family, near the constants that did best at this table size. */
export function drawTunedTraits(random: Random, players: number): Traits {
  const family = random.pick(Object.keys(FAMILIES) as Family[]);
  const genes = TUNED[family][+(players > 4)];
  return traitsIn(
    family,
    genes.map((gene) => gene + SPREAD * (random.next() - random.next())),
  );
}
