// Cards and chips: how they look, and how they move.
import { html, type TemplateResult } from 'lit-html';
import { runsOf } from '../../../env/position.js';
import type { Move } from '../../session.js';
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

const FLIGHT: KeyframeAnimationOptions = { duration: 420, easing: 'cubic-bezier(0.3, 0.1, 0.2, 1)' };

function find(selector: string): HTMLElement | null {
  return document.querySelector(selector);
}

/** The keyframe that puts something which lies at `at` over `place`. */
function over(place: DOMRect, at: DOMRect): Keyframe {
  const x = place.x + place.width / 2 - (at.x + at.width / 2);
  const y = place.y + place.height / 2 - (at.y + at.height / 2);
  return { translate: `${x}px ${y}px`, scale: place.width / at.width };
}

function flyIn(element: HTMLElement | null, from: DOMRect | undefined): void {
  if (!element || !from) return;
  const start = over(from, element.getBoundingClientRect());
  element.animate(
    [
      { ...start, zIndex: 99 },
      { translate: '0 0', scale: 1, zIndex: 99 },
    ],
    FLIGHT,
  );
}

/** The tokens have left the page by now, so stand-ins make the journey. */
function sweep(tokens: readonly DOMRect[], purse: DOMRect): void {
  tokens.forEach((from, index) => {
    const chip = document.body.appendChild(document.createElement('i'));
    chip.className = 'chip flying';
    const at = chip.getBoundingClientRect();
    const timing = { ...FLIGHT, delay: Math.min(20 * index, 200), fill: 'both' } as const;
    chip.animate([over(from, at), over(purse, at)], timing).onfinish = () => chip.remove();
  });
}

/** Calls `draw`, and carries the card or the chip that `move` shifts from its old place to its new one. */
export function animateMove(move: Move, draw: () => void): void {
  if (matchMedia('(prefers-reduced-motion: reduce)').matches) return draw();
  const card = find('.offer .card')?.getBoundingClientRect();
  const tokens = [...document.querySelectorAll('.pile .chip')].map((chip) => chip.getBoundingClientRect());
  draw();
  const purse = find(`[data-seat="${move.seat}"] .purse .chip`)?.getBoundingClientRect();
  if (move.action === 'pass') return flyIn(find('.pile .chip:last-of-type'), purse);
  flyIn(find(`.hand [data-card="${move.card}"]`), card);
  if (purse) sweep(tokens, purse);
}
