import { html, type TemplateResult } from 'lit-html';
import { UNSEEN } from '../../../env/table.js';
import { counted } from '../../../input/count.js';
import { writeGame } from '../../notation.js';
import type { Entry } from '../../scoresheet.js';
import { describeHint, describeMove, signed } from '../../wording.js';
import type { App } from '../app.js';
import type { RealGame } from '../real-game.js';
import { sheetOf } from '../storage.js';
import { cardView, hueOf } from './cards.js';
import { exportText, problemView, submitting } from './forms.js';
import { seatView } from './seat.js';

const TOKENS_IN_A_ROW = 8;

// An impossible choice is dimmed but can be tapped, so that the page can say why it is impossible.
function pickCardView(game: RealGame): TemplateResult {
  const { owner, rules, takenCount } = game.log.table;
  const cards = rules.cards.map(
    (card) =>
      html`<button
        class=${owner[card] === UNSEEN ? '' : 'gone'}
        aria-label="Card ${card}${owner[card] === UNSEEN ? '' : ', taken'}"
        .style=${`--hue: ${hueOf(card)}`}
        @click=${() => game.enter({ card, tokens: 0 })}
      >
        ${card}
      </button>`,
  );
  const turn = takenCount + 1 === rules.played ? 'the last one' : `${takenCount + 1} of ${rules.played}`;
  return html`<h2 tabindex="-1">Which card turned up? <small>${turn}</small></h2>
    <div class="pad cards">${cards}</div>`;
}

function faceUpView(game: RealGame, { card, tokens }: Entry): TemplateResult {
  const { table, names } = game.log;
  // There is always a row beyond the chosen count.
  const length = TOKENS_IN_A_ROW * (2 + Math.floor(Math.max(0, tokens - 4) / TOKENS_IN_A_ROW));
  const counts = Array.from(
    { length },
    (_, count) =>
      html`<button
        aria-label=${counted(count, 'token')}
        aria-pressed=${count === tokens}
        @click=${() => game.enter({ card, tokens: count })}
      >
        ${count}
      </button>`,
  );
  const takers = names.map(
    (name, taker) =>
      html`<button
        class=${taker === table.player ? 'primary' : ''}
        @click=${() => game.enter({ card, tokens, taker })}
      >
        ${name} <span class="unseen">took it</span>
      </button>`,
  );
  const choice = table.forced ? 'No chips: must take it.' : `Taking it: score ${signed(table.price())}.`;
  return html`<div class="offered">
      <div class="offer" role="img" aria-label="Card ${card}">${cardView(card)}</div>
      <div>
        <h2 tabindex="-1">How many tokens are on it?</h2>
        <p>To play: <b>${names[table.player]}</b>. ${choice}</p>
      </div>
    </div>
    <div class="pad counts">${counts}</div>
    <h3>Who took it?</h3>
    <div class="pad takers">${takers}</div>`;
}

function statusOf({ log, hint }: RealGame): string {
  const { names, table, moves, faceUp } = log;
  if (hint === 'pending') return 'Working out a hint…';
  if (hint) return `For ${names[table.player]}. ${describeHint(hint)}`;
  if (faceUp) return '';
  const last = moves.at(-1);
  return last ? describeMove(last, names) : `To start: ${names[table.player]}.`;
}

export function realTableView(app: App, game: RealGame): TemplateResult {
  const { log, refusal } = game;
  const { faceUp, names, table } = log;
  return html`<div class="felt real">
    <section class="sheet entry" aria-label="Enter the game">
      ${faceUp ? faceUpView(game, faceUp) : pickCardView(game)}
      ${problemView(app.dialog ? undefined : refusal)}
      <p role="status">${statusOf(game)}</p>
      <div class="pad tools">
        <button ?disabled=${!game.canUndo} @click=${() => game.undo()}>Undo</button>
        <button aria-haspopup="dialog" @click=${() => app.show('sheet')}>Correct</button>
        <button ?disabled=${!faceUp} aria-keyshortcuts="H" @click=${() => game.askHint()}>
          ${faceUp ? `Hint for ${names[table.player]}` : 'Hint'}
        </button>
      </div>
    </section>
    <div class="rivals">${names.map((_, seat) => seatView(log, seat, { chips: true }))}</div>
  </div>`;
}

/** The whole game as text, where any earlier slip can be put right. */
export function sheetView(app: App, game: RealGame): TemplateResult {
  const submit = submitting(
    (text) => app.correct(game, text),
    (problem) => game.refuse(problem),
  );
  const exportEdited = ({ target }: { target: HTMLButtonElement }): void => {
    const text = target.form?.querySelector('textarea')?.value ?? '';
    const sheet = sheetOf(text, game.log.names);
    // Work that is half done is worth keeping too.
    exportText(sheet ? writeGame(sheet) : text);
  };
  return html`<form class="fields" @submit=${submit}>
    <label for="sheet">
      Each line is a card, who took it, and the tokens on it. Change any of them. To rename a player, change
      the first line.
    </label>
    ${problemView(game.refusal)}
    <textarea
      id="sheet"
      rows="10"
      spellcheck="false"
      autocapitalize="off"
      .value=${writeGame(game.log)}
    ></textarea>
    <div class="buttons">
      <button class="primary">Save</button>
      <button type="button" @click=${exportEdited}>Export</button>
    </div>
  </form>`;
}
