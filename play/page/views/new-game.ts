import { html, nothing, type TemplateResult } from 'lit-html';
import { live } from 'lit-html/directives/live.js';
import { MAX_PLAYERS, MIN_PLAYERS, RULES_NAMES, type RulesName } from '../../../env/rules.js';
import type { GameLog } from '../../session.js';
import { describeOutcome } from '../../wording.js';
import type { App } from '../app.js';
import { MODES } from '../draft.js';
import { choicesIn, describeAgent, objectionTo } from '../roster.js';
import { exportGame, savedGames } from '../saved-games.js';
import { choicesView } from './choices.js';
import { avatarView } from './seat.js';

const SIZES = Array.from({ length: MAX_PLAYERS - MIN_PLAYERS + 1 }, (_, index) => MIN_PLAYERS + index);
const NAME_LENGTH = 24;

const RULES_NOTES: Record<RulesName, string> = {
  standard: 'Cards 3 to 35, with nine removed unseen.',
  tactical: 'The 10, 20 and 30 are out, six more are removed unseen, and everyone has 10 chips.',
  short: 'Cards 3 to 35, with ten removed unseen.',
};

/** Who these opponents are, each once. */
export function opponentsView(opponents: readonly string[]): TemplateResult {
  const lines = [...new Set(opponents)].map((name) => html`<p><b>${name}</b> ${describeAgent(name)}</p>`);
  return html`<div class="note">${lines}</div>`;
}

function lineupView(app: App): TemplateResult {
  const { opponents } = app.draft;
  const offered = [...new Set([...choicesIn(app.roster), ...opponents])];
  const resize = (length: number): void =>
    app.edit({
      opponents: Array.from({ length }, (_, seat) => opponents[Math.min(seat, opponents.length - 1)]),
    });
  const seats = opponents.map((chosen, index) => {
    const choose = ({ target }: { target: HTMLSelectElement }): void =>
      app.edit({ opponents: opponents.with(index, target.value) });
    return html`<div>
      ${avatarView(index + 1, chosen)}
      <select aria-label="Opponent ${index + 1}" @change=${choose}>
        ${offered.map((name) => html`<option value=${name} .selected=${live(name === chosen)}>${name}</option>`)}
      </select>
    </div>`;
  });
  const counts = SIZES.map((size) => size - 1);
  return html`${choicesView('Opponents', counts, opponents.length, resize)}
    <div class="lineup">${seats}</div>
    ${opponentsView(opponents)}`;
}

function playersView(app: App): TemplateResult {
  const { names, first } = app.draft;
  const resize = (length: number): void =>
    app.edit({
      names: Array.from({ length }, (_, seat) => names.at(seat) ?? ''),
      first: first < length ? first : 0,
    });
  const seats = names.map((name, seat) => {
    const rename = ({ target }: { target: HTMLInputElement }): void =>
      app.edit({ names: names.with(seat, target.value) });
    const label = `Player ${seat + 1}`;
    return html`<div>
      ${avatarView(seat, name.trim() || `${seat + 1}`)}
      <input
        aria-label=${label}
        placeholder=${label}
        maxlength=${NAME_LENGTH}
        .value=${live(name)}
        @input=${rename}
      />
      <label class="toggle">
        <input
          type="radio"
          name="first"
          .checked=${live(seat === first)}
          @change=${() => app.edit({ first: seat })}
        />
        <span class="unseen">${label}</span> starts
      </label>
    </div>`;
  });
  return html`${choicesView('Players', SIZES, names.length, resize)}
    <div class="lineup names">${seats}</div>
    <p class="note">
      Name them in the order of play. The page keeps the score, gives hints and reviews the game.
    </p>`;
}

function savedGameView({ link, log }: { link: string; log: GameLog }): TemplateResult {
  const { over, takenCount, rules } = log.table;
  return html`<li>
    <a href=${link}>
      ${log.names.join(', ')}
      <small>${over ? describeOutcome(log) : `At card ${takenCount + 1} of ${rules.played}`}</small>
    </a>
    <button @click=${() => exportGame(log)}>Export</button>
  </li>`;
}

export function newGameView(app: App): TemplateResult {
  const { mode, rules } = app.draft;
  const dealt = mode === 'vs computer';
  const objection = dealt ? objectionTo(app.draft, app.roster) : undefined;
  const problem = app.draft.problem ?? objection;
  const saved = savedGames().filter(({ link }) => link !== app.game?.save.link);
  const submit = (event: Event): void => {
    event.preventDefault();
    app.start();
  };
  const list = html`<details class="saved">
    <summary>Saved games (${saved.length})</summary>
    <ol>
      ${saved.map(savedGameView)}
    </ol>
  </details>`;
  return html`<form class="new-game fields" @submit=${submit}>
      ${choicesView('Play', MODES, mode, (choice) => app.edit({ mode: choice }))}
      ${dealt ? lineupView(app) : playersView(app)}
      ${choicesView('Rules', RULES_NAMES, rules, (choice) => app.edit({ rules: choice }))}
      <p class="note">${RULES_NOTES[rules]}</p>
      ${problem ? html`<p class="problem" role="alert">${problem}</p>` : nothing}
      <button class="primary" ?disabled=${objection !== undefined} ?autofocus=${app.dialog === 'new'}>
        ${dealt ? 'Deal' : 'Start'}
      </button>
    </form>
    ${saved.length > 0 ? list : nothing}`;
}
