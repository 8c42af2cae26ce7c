import { html, nothing, svg, type TemplateResult } from 'lit-html';
import { freshSeed } from '../../../env/random.js';
import { writeGame } from '../../notation.js';
import { costliest, type ReviewedMove, type ScoreLine, scoreLines } from '../../review.js';
import { type GameLog, hasNext, isSeries } from '../../session.js';
import {
  chanceAfter,
  chanceText,
  describeChance,
  describeCost,
  describeOffer,
  describeOutcome,
  describeSum,
  figure,
  NO_COSTLY_MOVES,
} from '../../wording.js';
import type { App } from '../app.js';
import { DealtGame } from '../dealt-game.js';
import type { Review } from '../open-game.js';
import { RealGame } from '../real-game.js';
import { cardView, handView } from './cards.js';
import { choicesView, exportText } from './forms.js';
import { avatarView } from './seat.js';
import { scoreSheetView } from './series.js';

function scoreView(line: ScoreLine): TemplateResult {
  return html`<li class=${line.place === 1 ? 'winner' : ''} value=${line.place}>
    ${avatarView(line.seat, line.name)}
    <div class="who">
      <h3>${line.name}</h3>
      <p>${describeSum(line)}</p>
    </div>
    ${handView(line.runs.flat())}
    <b class="total"><span class="unseen">Score </span>${figure(line.score)}</b>
  </li>`;
}

const LEVELS = [1, 0.75, 0.5, 0.25, 0];

/**
 * The win chance after each of a player's choices, and then the result. The lines stretch with the page, and
 * the labels are HTML, so that they keep their size on a phone.
 */
function chartView(
  review: readonly ReviewedMove[],
  marked: readonly ReviewedMove[],
  result: number,
): TemplateResult {
  const chances = [...review.map(({ chance }) => chance), result];
  const x = (index: number): number => (100 * index) / Math.max(1, review.length);
  const y = (chance: number): number => 100 * (1 - chance);
  const line = chances.map((chance, index) => `${x(index)},${y(chance)}`).join(' ');
  const text = (chance: number): string => chanceText(chance, chance !== result);
  const label =
    `The win chance started at ${text(chances[0])}, ` +
    `ranged from ${text(Math.min(...chances))} to ${text(Math.max(...chances))} ` +
    `and ended at ${chanceText(result)}.`;
  const points = review.map((move, index) => {
    const rank = marked.indexOf(move) + 1;
    const title = `Card ${move.turn}: ${move.action} ${describeOffer(move)}, ${chanceAfter(move.hint, move.action)}`;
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

function reviewView(log: GameLog, { seat, total, moves }: Review): TemplateResult {
  const { names, table } = log;
  if (moves.length < total) {
    return html`<h2>Going over the moves…</h2>
      <progress aria-label="Moves reviewed" max=${total} value=${moves.length}></progress>`;
  }
  const worst = costliest(moves);
  const items = worst.map(
    (move, index) =>
      html`<li>
        <span class="rank" aria-hidden="true">${index + 1}</span>
        <span aria-hidden="true">${cardView(move.card)}</span>
        <p>${describeCost(move, names[seat])}</p>
      </li>`,
  );
  const list = html`<ol class="costs">
    ${items}
  </ol>`;
  return html`<h2>${describeChance(log, seat)}</h2>
    ${chartView(moves, worst, table.winShare(seat))}
    <h2>The moves that cost most</h2>
    ${worst.length > 0 ? list : html`<p>${NO_COSTLY_MOVES}</p>`}`;
}

function rivalsIn(moves: readonly ReviewedMove[]): string {
  if (moves.some(({ hint }) => hint.profiled)) return 'players who go on as in the earlier games';
  return moves.some(({ hint }) => hint.strangers) ? 'strong players' : 'these opponents';
}

function nextView(app: App, game: DealtGame | RealGame): TemplateResult {
  const { earlier, series } = game.log;
  if (hasNext(game.log)) {
    return html`<button class="primary" @click=${() => game.next()}>
      Next game${series ? `: ${earlier.length + 2} of ${series}` : ''}
    </button>`;
  }
  return html`<button class="primary" aria-haspopup="dialog" @click=${() => app.show('new')}>
    New series
  </button>`;
}

function buttonsView(app: App, game: DealtGame | RealGame): TemplateResult {
  if (game instanceof DealtGame) {
    const label = game.log.earlier.length > 0 ? 'Replay all' : 'Replay this deal';
    return html`<button @click=${() => app.deal(game.deal, freshSeed())}>${label}</button>`;
  }
  return html`<button @click=${() => game.undo()}>Undo</button>
    <button aria-haspopup="dialog" @click=${() => app.show('sheet')}>Correct</button>`;
}

export function resultsView(app: App, game: DealtGame | RealGame): TemplateResult {
  const { log, review } = game;
  const real = game instanceof RealGame;
  const choose = (name: string): void => game.reviewSeat(log.names.indexOf(name));
  return html`<div class="felt results">
    <header>
      <h2 id="outcome" tabindex="-1">${describeOutcome(log)}</h2>
      <div class="buttons">
        ${nextView(app, game)} ${buttonsView(app, game)}
        <button @click=${() => exportText(writeGame(log))}>Export</button>
      </div>
    </header>
    <div class="standing">
      ${isSeries(log) ? html`<div class="sheet">${scoreSheetView(log)}</div>` : nothing}
      <ol class="scores" aria-label="This game's scores, the lowest first">
        ${scoreLines(log).map(scoreView)}
      </ol>
    </div>
    <section class="sheet review" aria-label="Review">
      ${real && review ? choicesView('Whose moves', log.names, log.names[review.seat], choose) : nothing}
      ${review ? reviewView(log, review) : nothing}
      <p class="note">
        Each chance assumes that the coach takes over from there, against ${rivalsIn(review?.moves ?? [])}.
      </p>
    </section>
  </div>`;
}
