import type { Move } from '../session.js';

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
