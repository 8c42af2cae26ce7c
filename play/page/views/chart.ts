import { html, svg, type TemplateResult } from 'lit-html';
import type { ReviewedMove } from '../../review.js';
import { chanceText, describeOffer } from '../../wording.js';

const LEVELS = [1, 0.75, 0.5, 0.25, 0];

/**
 * The win chance after each of a player's choices, and then the result. The lines stretch with the page, and
 * the labels are HTML, so that they keep their size on a phone.
 */
export function chartView(
  review: readonly ReviewedMove[],
  marked: readonly ReviewedMove[],
  result: number,
): TemplateResult {
  const chances = [...review.map(({ chance }) => chance), result];
  const x = (index: number): number => (100 * index) / Math.max(1, review.length);
  const y = (chance: number): number => 100 * (1 - chance);
  const line = chances.map((chance, index) => `${x(index)},${y(chance)}`).join(' ');
  const label =
    `The win chance started at ${chanceText(chances[0])}, ` +
    `ranged from ${chanceText(Math.min(...chances))} to ${chanceText(Math.max(...chances))} ` +
    `and ended at ${chanceText(result)}.`;
  const points = review.map((move, index) => {
    const rank = marked.indexOf(move) + 1;
    const title = `Card ${move.turn}: ${move.action} ${describeOffer(move)}, ${chanceText(move.chance)}`;
    const place = `left: ${x(index)}%; top: ${y(move.chance)}%`;
    return html`<span class=${rank ? 'rank' : 'point'} title=${title} .style=${place}>${rank || ''}</span>`;
  });
  return html`<div class="chart" role="img" aria-label=${label}>
    <div class="levels">${LEVELS.map((level) => html`<span>${chanceText(level)}</span>`)}</div>
    <div class="plot">
      <svg viewBox="0 0 100 100" preserveAspectRatio="none">
        ${LEVELS.map((level) => svg`<path class="level" d=${`M0 ${y(level)}H100`} />`)}
        <polygon points=${`0,100 ${line} 100,100`} />
        <polyline points=${line} />
      </svg>
      ${points}
    </div>
    <div class="ends"><span>First move</span><span>Result</span></div>
  </div>`;
}
