import { html, type TemplateResult } from 'lit-html';
import { runsOf } from '../../../env/position.js';
import { describeRun } from '../../wording.js';

/** From a calm blue for the 3, through green and amber, to red for the 35. */
export function hueOf(card: number): number {
  return Math.round(262 - 7.4 * (card - 3));
}

// Styles are set as a property, here and elsewhere, because the Content-Security-Policy refuses the attribute.
export function cardView(card: number, depth = 0): TemplateResult {
  return html`<span class="card" data-card=${card} .style=${`--hue: ${hueOf(card)}; --depth: ${depth}`}>
    <span class="face"><small>${card}</small><b>${card}</b><small>${card}</small></span>
  </span>`;
}

/** Each run is fanned under its lowest card, the only one that counts. A run that `offered` would join is marked. */
export function handView(hand: readonly number[], offered?: number): TemplateResult {
  const runs = runsOf(hand);
  const label = runs.length > 0 ? `Cards: ${runs.map(describeRun).join(', ')}` : 'No cards';
  const fans = runs.map((run) => {
    const joined = offered === run[0] - 1 || offered === run[0] + run.length;
    return html`<span class="run ${joined ? 'joined' : ''}">${run.map(cardView)}</span>`;
  });
  return html`<div class="hand" role="img" aria-label=${label}>${fans}</div>`;
}

const GOLDEN_ANGLE = 2.39996;

/** Tokens land in a spiral, 13 to a layer, so that each keeps its place as the pile grows. */
export function pileView(tokens: number): TemplateResult {
  const chips = Array.from({ length: tokens }, (_, index) => {
    const reach = 0.44 * Math.sqrt(index % 13);
    const angle = index * GOLDEN_ANGLE;
    const place = `--x: ${reach * Math.cos(angle)}; --y: ${reach * Math.sin(angle)}; rotate: ${angle}rad`;
    return html`<i class="chip" .style=${place}></i>`;
  });
  return html`<div class="pile">${chips}</div>`;
}
