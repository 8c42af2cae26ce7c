import { html, nothing, type TemplateResult } from 'lit-html';
import { live } from 'lit-html/directives/live.js';
import { MAX_PLAYERS, MIN_PLAYERS, RULES_NAMES, type RulesName } from '../../../env/rules.js';
import type { App } from '../app.js';
import { objectionTo } from '../roster.js';
import { choicesView } from './choices.js';
import { avatarView } from './seat.js';

const COUNTS = Array.from({ length: MAX_PLAYERS - MIN_PLAYERS + 1 }, (_, index) => MIN_PLAYERS - 1 + index);

const RULES_NOTES: Record<RulesName, string> = {
  standard: 'Cards 3 to 35, with nine removed unseen.',
  tactical: 'The 10, 20 and 30 are out, six more are removed unseen, and everyone has 10 chips.',
  short: 'Cards 3 to 35, with ten removed unseen.',
};

function opponentView(app: App, chosen: string, index: number): TemplateResult {
  const choose = ({ target }: { target: HTMLSelectElement }): void =>
    app.edit({ opponents: app.draft.opponents.with(index, target.value) });
  return html`<div>
    ${avatarView(index + 1, chosen)}
    <select aria-label="Opponent ${index + 1}" @change=${choose}>
      ${app.roster.agents.map(({ name }) => html`<option value=${name} .selected=${live(name === chosen)}>${name}</option>`)}
    </select>
  </div>`;
}

export function newGameView(app: App): TemplateResult {
  const { opponents, rules } = app.draft;
  const objection = objectionTo(app.draft, app.roster);
  const problem = app.draft.problem ?? objection;
  const resize = (length: number): void =>
    app.edit({
      opponents: Array.from({ length }, (_, seat) => opponents[Math.min(seat, opponents.length - 1)]),
    });
  const submit = (event: Event): void => {
    event.preventDefault();
    app.deal(app.draft);
  };
  return html`<form class="new-game" @submit=${submit}>
    ${problem ? html`<p class="problem" role="alert">${problem}</p>` : nothing}
    ${choicesView('Opponents', COUNTS, opponents.length, resize)}
    <div class="lineup">${opponents.map((name, index) => opponentView(app, name, index))}</div>
    ${choicesView('Rules', RULES_NAMES, rules, (choice) => app.edit({ rules: choice }))}
    <p class="note">${RULES_NOTES[rules]}</p>
    <button class="primary" ?disabled=${objection !== undefined} autofocus>Deal</button>
  </form>`;
}
