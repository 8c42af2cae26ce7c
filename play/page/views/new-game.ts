import { html, noChange, nothing, type TemplateResult } from 'lit-html';
import { live } from 'lit-html/directives/live.js';
import { MAX_EARLIER } from '../../../env/position.js';
import { describeRules, MAX_PLAYERS, MIN_PLAYERS, RULES_NAMES, type RulesName } from '../../../env/rules.js';
import { decodeText } from '../../../input/bytes.js';
import { InputError, messageOf } from '../../../input/errors.js';
import { writeGame } from '../../notation.js';
import { isSeries, Session } from '../../session.js';
import { describeGame, describeOutcome, sentence } from '../../wording.js';
import type { App } from '../app.js';
import type { Roster } from '../backends.js';
import { choicesIn, descriptionIn, MODES, objectionTo } from '../draft.js';
import type { SavedGame } from '../storage.js';
import { choicesView, exportText, problemView, submitting } from './forms.js';
import { avatarView } from './seat.js';

const SIZES = Array.from({ length: MAX_PLAYERS - MIN_PLAYERS + 1 }, (_, index) => MIN_PLAYERS + index);
const LENGTHS = Array.from({ length: MAX_EARLIER }, (_, index) => 1 + index);
const NAME_LENGTH = 24;
const FILE_BYTES = 2 * 1024 * 1024;
const BUTTONS = { 'vs computer': 'Deal', 'at a real table': 'Start', 'from text': 'Open' };

const RULES_NOTES: Record<RulesName, string> = {
  standard: 'Cards 3 to 35, with nine removed unseen.',
  tactical: 'The 10, 20 and 30 are out, six more are removed unseen, and everyone has 10 chips.',
  short: 'Cards 3 to 35, with ten removed unseen.',
};

/** Who these opponents are, each once. */
export function opponentsView(roster: Roster, opponents: readonly string[]): TemplateResult {
  const lines = [...new Set(opponents)].map(
    (name) => html`<p><b>${name}</b> ${descriptionIn(roster, name)}</p>`,
  );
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
    ${opponentsView(app.roster, opponents)}`;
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

function rulesView(app: App): TemplateResult {
  const { mode, rules } = app.draft;
  // A link can name no house rules.
  const house = mode === 'at a real table' ? app.draft.house : undefined;
  const choose = (choice: RulesName | 'house'): void =>
    app.edit({
      rules: choice === 'house' ? rules : choice,
      house: house && { ...house, chosen: choice === 'house' },
    });
  return html`${choicesView('Rules', house ? [...RULES_NAMES, 'house'] : RULES_NAMES, house?.chosen ? 'house' : rules, choose)}
    <p class="note">
      ${house?.chosen ? `As in the last game: ${JSON.stringify(house.rules)}` : RULES_NOTES[rules]}
    </p>`;
}

function lengthView(app: App): TemplateResult {
  const { series } = app.draft;
  const choose = ({ target }: { target: HTMLSelectElement }): void =>
    app.edit({ series: Number(target.value) || undefined });
  const option = (length: number): TemplateResult =>
    html`<option value=${length} .selected=${live(length === series)}>
      ${length === 1 ? 'Just one' : `${length}, for the lowest total`}
    </option>`;
  return html`<div class="length">
    <label for="length"><b>Games</b></label>
    <select id="length" @change=${choose}>
      <option value="" .selected=${live(series === undefined)}>As many as you like</option>
      ${LENGTHS.map(option)}
    </select>
  </div>`;
}

async function textOf(file: File): Promise<string> {
  if (file.size > FILE_BYTES) throw new InputError(`${file.name} is larger than the limit of 2 MB`);
  return decodeText(new Uint8Array(await file.arrayBuffer()), file.name);
}

function textView(app: App): TemplateResult {
  const load = async ({ target }: { target: HTMLInputElement }): Promise<void> => {
    const [file] = target.files ?? [];
    target.value = '';
    try {
      app.edit({ text: await textOf(file) });
    } catch (error) {
      app.edit({ problem: sentence(messageOf(error)) });
    }
  };
  return html`<textarea
      aria-label="The game's text"
      rows="6"
      spellcheck="false"
      autocapitalize="off"
      placeholder=${'players: Ann, Bob, Cy\n26 Bob 4\n17 Cy 1'}
      .value=${live(app.draft.text)}
      @input=${({ target }: { target: HTMLTextAreaElement }) => app.edit({ text: target.value })}
    ></textarea>
    <input type="file" aria-label="A game's file" @change=${load} />
    <p class="note">
      Each line is a card, who took it, and its tokens. It opens as a new game, to go on with or to review.
    </p>`;
}

function savedGameView(app: App, saved: SavedGame): TemplateResult {
  const { link, log, date, deleted, corrected } = saved;
  const { over, takenCount, rules } = log.table;
  const facts = [
    date === null
      ? 'No date'
      : new Date(date).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' }),
    `${describeRules(rules)} rules`,
    log instanceof Session ? `deal ${log.setup.seed}` : 'real table',
    ...(corrected ? ['before a correction'] : []),
  ];
  const place = `${isSeries(log) ? `${describeGame(log)}, at` : 'At'} card ${takenCount + 1} of ${rules.played}`;
  const summary = html`${log.names.join(', ')}
    <small>${over ? describeOutcome(log) : place}</small>
    <small>${facts.join(' · ')}</small>`;
  return html`<li>
    ${deleted ? html`<span role="status">Deleted.</span>` : html`<a href=${link}>${summary}</a>`}
    <div>
      ${deleted ? nothing : html`<button @click=${() => exportText(writeGame(log))}>Export</button>`}
      <button @click=${() => app.deleteOrRestore(saved)}>${deleted ? 'Restore' : 'Delete'}</button>
    </div>
  </li>`;
}

function savedGamesView(app: App): TemplateResult {
  const open = app.saved.find(({ link }) => link === app.game?.save.link);
  const others = app.saved.filter((saved) => saved !== open);
  const list = html`<details class="saved" open=${others.some(({ deleted }) => deleted) ? '' : noChange}>
    <summary>Saved games (${others.filter(({ deleted }) => !deleted).length})</summary>
    <ol>
      ${others.map((saved) => savedGameView(app, saved))}
    </ol>
  </details>`;
  return html`${others.length > 0 ? list : nothing}
  ${open ? html`<button class="discard" @click=${() => app.deleteOrRestore(open)}>Discard the open game</button>` : nothing}`;
}

export function newGameView(app: App): TemplateResult {
  const { mode } = app.draft;
  const dealt = mode === 'vs computer';
  const objection = dealt ? objectionTo(app.draft, app.roster) : undefined;
  const submit = submitting(
    () => app.start(),
    (problem) => app.edit({ problem }),
  );
  // The button is pinned on a small screen, and the problem with it, so that nobody presses it unwarned.
  return html`<form class="new-game fields" @submit=${submit}>
      ${choicesView('Play', MODES, mode, (choice) => app.edit({ mode: choice }))}
      ${mode === 'from text' ? textView(app) : [dealt ? lineupView(app) : playersView(app), rulesView(app), lengthView(app)]}
      <footer>
        ${problemView(app.draft.problem ?? objection)}
        <button class="primary" ?disabled=${objection !== undefined} ?autofocus=${app.dialog === 'new'}>
          ${BUTTONS[mode]}
        </button>
      </footer>
    </form>
    ${savedGamesView(app)}`;
}
