import type { Feature } from '../encoders/encoder.js';
import type { Rules } from '../rules.js';
import { Box } from './spaces.js';

type Range = readonly [low: number, high: number];

/** By the last part of a feature's name, the ranges that are not 0 to 1. They hold in every legal game. */
function rangesUnder({ players, chips, maxCard, played }: Rules): Partial<Record<string, Range>> {
  const allChips = players * chips;
  const cardSum = (maxCard * (maxCard + 1)) / 2;
  // The worst hand holds every second card, from the highest down.
  const widestGap = (maxCard + 1) ** 2 / 4 + allChips;
  const clipped: Range = [-1, 1];
  const card: Range = [0, maxCard / 32];
  const purse: Range = [0, allChips / 16];
  const price: Range = [-(maxCard + allChips) / 16, maxCard / 16];
  const gap: Range = [-widestGap / 32, widestGap / 32];
  return {
    card,
    meanUnseen: card,
    tokens: purse,
    chips: purse,
    loneChips: purse,
    cardsLeft: [0, played / 24],
    added: [-maxCard / 32, maxCard / 32],
    price,
    rivalPrice: [price[0] - players / 16, price[1]],
    cheapestPassed: price,
    dearestTaken: price,
    meanPaid: price,
    lastPaid: price,
    lead: gap,
    score: gap,
    links: [0, maxCard / 4],
    savings: [0, (2 * cardSum + maxCard) / 64],
    bridges: [0, cardSum / 32],
    forcedTakes: [0, played / 3],
    freeTakes: [0, played / 8],
    loneTakes: [0, played / 4],
    safeRounds: clipped,
    leadIfTaken: clipped,
    leadsIfTaken: clipped,
    priceSign: clipped,
    gap: clipped,
    belowCheapest: clipped,
    belowDearest: clipped,
    overlap: clipped,
  };
}

/** The space of an encoder's outputs under `rules`, or of `rows` of them. */
export function boxOf(features: readonly Feature[], rules: Rules, rows?: number): Box {
  const known = rangesUnder(rules);
  const names = features.map(({ name }) => name);
  const ranges = names.map((name) => known[name.slice(name.indexOf('.') + 1)] ?? [0, 1]);
  const low = Float32Array.from(ranges, ([value]) => value);
  const high = Float32Array.from(ranges, ([, value]) => value);
  return new Box(names, low, high, rows);
}
