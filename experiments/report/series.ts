// The numbers behind a report's charts.
import { NetworkPolicy } from '../../agents/network.js';
import { meanOf } from '../../arena/statistics.js';
import type { Rules } from '../../env/rules.js';
import { Table } from '../../env/table.js';
import type { Model } from '../../models/model.js';

interface Point {
  readonly steps: number;
  readonly value: number;
}

/** The mean over seeds at one place of a curve, and the lowest and highest seed. */
export interface BandPoint extends Point {
  readonly low: number;
  readonly high: number;
}

const MAX_POINTS = 100;

/** Averages each `size` neighbours, which keeps a long run's chart small and its noise down. */
function thin(points: readonly Point[], size: number): Point[] {
  return Array.from({ length: Math.ceil(points.length / size) }, (_, index) => {
    const part = points.slice(index * size, (index + 1) * size);
    return { steps: meanOf(part.map(({ steps }) => steps)), value: meanOf(part.map(({ value }) => value)) };
  });
}

/** A curve's value at `steps`, if it gets that far. Seeds end up to an iteration apart, so it may fall one short. */
function valueAt(curve: readonly Point[], steps: number): number[] {
  const next = curve.findIndex((point) => point.steps >= steps);
  if (next === 0) return [curve[0].value];
  if (next < 0) {
    const last = curve.at(-1);
    return last && steps - last.steps <= curve[0].steps ? [last.value] : [];
  }
  const [a, b] = [curve[next - 1], curve[next]];
  return [a.value + ((b.value - a.value) * (steps - a.steps)) / (b.steps - a.steps)];
}

/** Joins the curves of several seeds. Each place counts the seeds that have got that far. */
export function bandOf(seeds: readonly (readonly Point[])[]): BandPoint[] {
  const size = Math.max(1, Math.ceil(Math.max(...seeds.map(({ length }) => length)) / MAX_POINTS));
  const curves = seeds.map((points) => thin(points, size));
  const longest = curves.reduce((a, b) => ((b.at(-1)?.steps ?? 0) > (a.at(-1)?.steps ?? 0) ? b : a));
  return longest.map(({ steps }) => {
    const values = curves.flatMap((curve) => valueAt(curve, steps));
    return { steps, value: meanOf(values), low: Math.min(...values), high: Math.max(...values) };
  });
}

export interface MapCell {
  readonly card: number;
  readonly tokens: number;
  /** The probability of taking. */
  readonly take: number;
}

const MAX_TOKENS = 24;

/** What the models do on average with the first card of a game, for each card and each number of passes. */
export function policyMap(models: readonly Model[], rules: Rules): MapCell[] {
  const policies = models.map((model) => new NetworkPolicy('run', model));
  const cells: MapCell[] = [];
  for (const card of rules.cards) {
    const table = new Table(rules);
    for (table.flip(card); table.tokens <= MAX_TOKENS && !table.forced; table.pass()) {
      const take = meanOf(policies.map((policy) => policy.takeChance(table)));
      cells.push({ card, tokens: table.tokens, take });
    }
  }
  return cells;
}
