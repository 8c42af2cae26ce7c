import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';

/** The mean number of tokens for which a card was taken, at one table size. */
export interface Wanted {
  players: number;
  card: number;
  tokens: number;
}

/** A line for each table size, as an SVG file's text. */
export function tokensChart(points: readonly Wanted[]): string {
  const line = { x: 'card', y: 'tokens', z: 'players' };
  const label = ({ players }: Wanted): string => `${players} players`;
  const chart = Plot.plot({
    document: parseHTML('<html></html>').document,
    width: 640,
    height: 360,
    marginTop: 30,
    marginBottom: 40,
    ariaLabel: 'Tokens for which the champion takes each card, by table size',
    x: { label: 'card' },
    y: { label: 'tokens wanted', grid: true, zero: true },
    marks: [
      Plot.line(points, { ...line, stroke: label }),
      // A legend, since the lines end too close together for a label at each.
      ...[...new Set(points.map(label))].map((text, row) =>
        Plot.text([text], { frameAnchor: 'top-left', fill: () => text, dx: 16, dy: 16 * row }),
      ),
    ],
  });
  chart.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  // A background of its own keeps it legible on a dark page.
  chart.setAttribute('style', 'background: white; color: black; font-size: 12px');
  return `${chart.outerHTML}\n`;
}
