import { html, type TemplateResult } from 'lit-html';
import { costliest } from '../../review.js';
import { type ScoreLine, scoreLines } from '../../scores.js';
import { YOU } from '../../session.js';
import { describeCost, describeOutcome, describeSum, figure, NO_COSTLY_MOVES } from '../../wording.js';
import type { App } from '../app.js';
import type { Sitting } from '../sitting.js';
import { cardView, handView } from './cards.js';
import { chartView } from './chart.js';
import { avatarView } from './seat.js';

function scoreView(line: ScoreLine): TemplateResult {
  return html`<li class=${line.place === 1 ? 'winner' : ''} value=${line.place}>
    ${avatarView(line.seat, line.name)}
    <div class="who">
      <h3 title=${line.name}>${line.name}</h3>
      <p>${describeSum(line)}</p>
    </div>
    ${handView(line.runs.flat())}
    <b class="total"><span class="unseen">Score </span>${figure(line.score)}</b>
  </li>`;
}

function reviewView({ match, review, reviewed }: Sitting, coach: string): TemplateResult {
  if (!reviewed) {
    const total = match.moves.filter(({ seat }) => seat === YOU).length;
    return html`<h2>Going over your moves…</h2>
      <progress aria-label="Moves reviewed" max=${total} value=${review.length}></progress>`;
  }
  const worst = costliest(review);
  const items = worst.map(
    (move, index) =>
      html`<li>
        <span class="rank" aria-hidden="true">${index + 1}</span>
        <span aria-hidden="true">${cardView(move.card)}</span>
        <p><b>Move ${move.number}.</b> ${describeCost(move)}</p>
      </li>`,
  );
  return html`<h2>Your chance of winning</h2>
    ${chartView(review, worst, match.game.winShares()[YOU])}
    <h2>The moves that cost most</h2>
    ${
      worst.length > 0
        ? html`<ol class="costs">
            ${items}
          </ol>`
        : html`<p>${NO_COSTLY_MOVES}</p>`
    }
    <p class="note">Estimated by ${coach}, and exact for the last cards.</p>`;
}

export function resultsView(app: App, sitting: Sitting): TemplateResult {
  const { match, deal } = sitting;
  return html`<div class="felt results">
    <header>
      <h2 id="outcome" tabindex="-1">${describeOutcome(match)}</h2>
      <div class="buttons">
        <button class="primary" @click=${() => app.deal({ ...deal, seed: undefined })}>Next deal</button>
        <button @click=${() => app.deal(deal)}>Replay this deal</button>
      </div>
    </header>
    <ol class="scores" aria-label="Scores, the lowest first">
      ${scoreLines(match).map(scoreView)}
    </ol>
    <section class="sheet review" aria-label="Review">${reviewView(sitting, app.coach)}</section>
  </div>`;
}
