import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';

export interface Point {
  /** The name of the line that it lies on. */
  line: string;
  x: number;
  y: number;
}

/** A chart for the manual, as an SVG file's text. */
export function lineChart(points: readonly Point[], title: string, xLabel: string, yLabel: string): string {
  const chart = Plot.plot({
    document: parseHTML('<html></html>').document,
    width: 640,
    height: 360,
    marginTop: 30,
    insetTop: 60,
    marginBottom: 40,
    ariaLabel: title,
    x: { label: xLabel, interval: 1, type: 'linear', tickFormat: 'd' },
    y: { label: yLabel, grid: true, zero: true },
    marks: [
      Plot.line(points, { x: 'x', y: 'y', stroke: 'line' }),
      // A legend, since the lines end too close together for a label at each.
      ...[...new Set(points.map(({ line }) => line))].map((text, row) =>
        Plot.text([text], { frameAnchor: 'top-left', fill: () => text, dx: 16, dy: 16 * row }),
      ),
    ],
  });
  chart.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  // A background of its own keeps it legible on a dark page.
  chart.setAttribute('style', 'background: white; color: black; font-size: 12px');
  return `${chart.outerHTML}\n`;
}
