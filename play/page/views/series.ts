// Where a series stands: a line above the table, and the score sheet.
import { html, nothing, type TemplateResult } from 'lit-html';
import { type GameLog, isSeries, ledgerOf } from '../../session.js';
import { describeGame, describeStakes, figure } from '../../wording.js';
import type { App } from '../app.js';

export function stakesView(app: App, log: GameLog): unknown {
  if (!isSeries(log)) return nothing;
  const scores = html`<button aria-haspopup="dialog" @click=${() => app.show('scores')}>Scores</button>`;
  return html`<div class="stakes">
    <p><b>${describeGame(log)}.</b> ${describeStakes(log)}</p>
    ${log.earlier.length > 0 ? scores : nothing}
  </div>`;
}

function rowView(label: string | number, scores: readonly number[]): TemplateResult {
  const lowest = Math.min(...scores);
  return html`<tr>
    <th scope="row">${label}</th>
    ${scores.map((score) => html`<td>${score === lowest ? html`<strong>${figure(score)}</strong>` : figure(score)}</td>`)}
  </tr>`;
}

/** Each finished game, and the totals. With many players it may scroll, so the keyboard must be able to reach it. */
export function scoreSheetView(log: GameLog): TemplateResult {
  const { scores, totals } = ledgerOf([...log.earlier, log]);
  return html`<div class="score-sheet" role="group" aria-label="Score sheet" tabindex="0">
    <table>
      <thead>
        <tr>
          <th scope="col">Game</th>
          ${log.names.map((name) => html`<th scope="col"><span>${name}</span></th>`)}
        </tr>
      </thead>
      <tbody>
        ${scores.map((game, index) => rowView(index + 1, game))}
      </tbody>
      <tfoot>
        ${rowView('Total', totals)}
      </tfoot>
    </table>
  </div>`;
}
