import { html, nothing, type TemplateResult } from 'lit-html';
import { freshSeed } from '../../../env/random.js';
import { costliest } from '../../review.js';
import { type ScoreLine, scoreLines } from '../../scores.js';
import type { GameLog } from '../../session.js';
import {
  describeCost,
  describeOutcome,
  describeSum,
  figure,
  NO_COSTLY_MOVES,
  possessive,
} from '../../wording.js';
import type { App } from '../app.js';
import { DealtGame } from '../dealt-game.js';
import type { Review } from '../open-game.js';
import { RealGame } from '../real-game.js';
import { exportGame } from '../saved-games.js';
import { cardView, handView } from './cards.js';
import { chartView } from './chart.js';
import { choicesView } from './choices.js';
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

function reviewView({ names, table }: GameLog, { seat, total, moves }: Review): TemplateResult {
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
  return html`<h2>${possessive(names[seat])} chance of winning</h2>
    ${chartView(moves, worst, table.winShare(seat))}
    <h2>The moves that cost most</h2>
    ${worst.length > 0 ? list : html`<p>${NO_COSTLY_MOVES}</p>`}`;
}

function buttonsView(app: App, game: DealtGame | RealGame): TemplateResult {
  if (game instanceof DealtGame) {
    return html`<button class="primary" @click=${() => app.deal({ ...game.deal, seed: freshSeed() })}>
        Next deal
      </button>
      <button @click=${() => app.deal(game.deal, true)}>Replay this deal</button>`;
  }
  return html`<button class="primary" aria-haspopup="dialog" @click=${() => app.show('new')}>
      Next game
    </button>
    <button @click=${() => game.undo()}>Undo</button>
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
        ${buttonsView(app, game)} <button @click=${() => exportGame(log)}>Export</button>
      </div>
    </header>
    <ol class="scores" aria-label="Scores, the lowest first">
      ${scoreLines(log).map(scoreView)}
    </ol>
    <section class="sheet review" aria-label="Review">
      ${real && review ? choicesView('Whose moves', log.names, log.names[review.seat], choose) : nothing}
      ${review ? reviewView(log, review) : nothing}
      <p class="note">
        Each chance assumes that ${app.coach} takes over from there, against
        ${real ? 'players with the habits seen so far' : 'these opponents'}.
      </p>
    </section>
  </div>`;
}
