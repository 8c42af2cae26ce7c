import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import type { Interval } from '../../arena/statistics.js';
import { compact } from '../../input/count.js';
import { bestOf, type PastModel } from '../../models/files/past.js';
import type { VariantResult } from '../ranking.js';
import type { BandPoint, MapCell } from './series.js';
import { Markup, markup } from './markup.js';

const { document } = parseHTML('<!doctype html><html></html>');

/** No user's text goes into a chart: names are in the HTML around it, where `markup` escapes them. */
function draw(label: string, options: Plot.PlotOptions): Markup {
  const { outerHTML } = Plot.plot({ document, className: 'plot', style: { fontSize: '11px' }, ...options });
  // Plot names its groups for screen readers, but gives them no role that may carry a name.
  const svg = new Markup(outerHTML.replaceAll(' aria-label=', ' data-mark='));
  return markup`<div role="img" aria-label="${label}">${svg}</div>`;
}

const PALETTE_SIZE = 10;

/** `count` colours that tell variants apart. */
export function colours(count: number): string[] {
  const places = Array.from({ length: count }, (_, place) => place);
  const scheme = count <= PALETTE_SIZE ? 'observable10' : 'sinebow';
  const scale = Plot.scale({ color: { type: 'categorical', scheme, domain: places } });
  return places.map((place) => String(scale.apply(place)));
}

interface Curve {
  readonly colour: string;
  readonly points: BandPoint[];
}

export function curveChart(label: string, curves: readonly Curve[], tickFormat: string): Markup {
  const marks = curves.flatMap(({ colour, points }) => [
    Plot.areaY(points, { x: 'steps', y1: 'low', y2: 'high', fill: colour, fillOpacity: 0.18 }),
    Plot.line(points, { x: 'steps', y: 'value', stroke: colour, strokeWidth: 1.6 }),
    // A line through one point would not show.
    Plot.dot(points.length === 1 ? points : [], { x: 'steps', y: 'value', fill: colour }),
  ]);
  return stepsChart(label, tickFormat, marks);
}

/** A line of dots for each run, one for each model that it keeps, with a ring around the best. */
export function pastChart(
  label: string,
  pasts: readonly (readonly PastModel[])[],
  colour: string,
  domain: Interval,
): Markup {
  const place = { x: 'steps', y: 'winShare' };
  const marks = pasts.flatMap((past) => [
    Plot.line(past, { ...place, stroke: colour, strokeOpacity: 0.6 }),
    Plot.dot(past, { ...place, fill: colour, r: 2.5 }),
    Plot.dot([bestOf(past) ?? []].flat(), { ...place, r: 6 }),
  ]);
  return stepsChart(label, '.1~%', marks, domain);
}

/** In pixels, with room for a wide font. */
const DIGIT_WIDTH = 7.5;
const TICK_WIDTH = 10;

function stepsChart(label: string, tickFormat: string, marks: Plot.Markish[], domain?: Interval): Markup {
  const options: Plot.PlotOptions = {
    width: 360,
    height: 220,
    marginTop: 10,
    marginBottom: 34,
    x: { label: 'steps', ticks: 5, zero: true, tickFormat: compact },
    y: { label: null, grid: true, nice: true, ticks: 5, tickFormat, domain },
    marks,
  };
  // Plot leaves a margin of a fixed width, so a first drawing tells how long the labels are.
  const labels = Plot.plot({ document, ...options }).querySelectorAll(
    '[aria-label="y-axis tick label"] text',
  );
  const longest = Math.max(5, ...Array.from(labels, ({ textContent }) => textContent.length));
  return draw(label, { ...options, marginLeft: TICK_WIDTH + DIGIT_WIDTH * longest });
}

const DOT_TICKS = 4;

/** What the rows of the dot plot and its axis share. */
function dotScale(domain: Interval, axis: 'top' | null): Plot.PlotOptions {
  const x = { domain, nice: DOT_TICKS, ticks: DOT_TICKS, axis, label: null, tickFormat: '~%' };
  return { width: 240, height: 24, margin: 0, marginLeft: 18, marginRight: 18, x };
}

export function dotAxis(domain: Interval): Markup {
  const ends = domain.map((end) => `${Math.round(100 * end)}%`).join(' to ');
  return draw(`Mean win share, from ${ends}`, { ...dotScale(domain, 'top'), marginTop: 23 });
}

/** One row of the dot plot: a variant's mean, its interval and its seeds. */
export function dotRow(
  { winShare, interval }: VariantResult,
  seeds: number[],
  domain: Interval,
  colour: string,
): Markup {
  return draw('The mean, its interval and each seed', {
    ...dotScale(domain, null),
    marks: [
      Plot.gridX({ ticks: DOT_TICKS, strokeOpacity: 0.2 }),
      Plot.ruleY(interval ? [interval] : [], { y: null, x1: '0', x2: '1', stroke: colour, strokeWidth: 2 }),
      Plot.dotX([winShare], { r: 5, fill: colour }),
      Plot.tickX(seeds, { insetTop: 7, insetBottom: 7, strokeOpacity: 0.7 }),
    ],
  });
}

const TAKE_SCALE: Plot.ScaleOptions = { type: 'linear', scheme: 'ylgnbu', domain: [0, 1] };

export function mapChart(label: string, cells: MapCell[]): Markup {
  return draw(label, {
    width: 360,
    height: 280,
    marginTop: 24,
    marginBottom: 34,
    x: { label: 'card' },
    y: { label: 'tokens' },
    color: TAKE_SCALE,
    marks: [
      Plot.rect(cells, {
        x1: ({ card }: MapCell) => card - 0.5,
        x2: ({ card }: MapCell) => card + 0.5,
        y1: ({ tokens }: MapCell) => tokens - 0.5,
        y2: ({ tokens }: MapCell) => tokens + 0.5,
        fill: 'take',
        shapeRendering: 'crispEdges',
      }),
    ],
  });
}

/** Plot's own ramp needs a canvas, which Node lacks. */
export function mapLegend(): Markup {
  const parts = 50;
  const chances = Array.from({ length: parts }, (_, part) => part / parts);
  const end = (chance: number): number => chance + 1 / parts;
  return draw('The colours run from yellow for passing to dark blue for taking', {
    width: 260,
    height: 46,
    marginTop: 0,
    marginBottom: 34,
    x: {
      label: 'probability of taking',
      labelAnchor: 'center',
      labelArrow: false,
      ticks: 4,
      tickFormat: '%',
    },
    color: TAKE_SCALE,
    marks: [
      Plot.rect(chances, { x1: Plot.identity, x2: end, fill: Plot.identity, shapeRendering: 'crispEdges' }),
    ],
  });
}
