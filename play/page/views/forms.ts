// The parts that the page's forms share.
import { html, nothing, type TemplateResult } from 'lit-html';
import { live } from 'lit-html/directives/live.js';
import { isInputError } from '../../../input/errors.js';
import { LineError } from '../../rows.js';
import { sentence } from '../../wording.js';

/** A row of radio buttons that looks like one switch. */
export function choicesView<Choice extends string | number>(
  legend: string,
  choices: readonly Choice[],
  chosen: Choice,
  choose: (choice: Choice) => void,
): TemplateResult {
  const options = choices.map(
    (choice) =>
      html`<label>
        <input
          type="radio"
          name=${legend}
          .checked=${live(choice === chosen)}
          @change=${() => choose(choice)}
        />
        <span>${choice}</span>
      </label>`,
  );
  return html`<fieldset>
    <legend>${legend}</legend>
    <div class="choices">${options}</div>
  </fieldset>`;
}

export function problemView(problem: string | undefined): unknown {
  return problem ? html`<p class="problem" role="alert">${problem}</p>` : nothing;
}

function pointAt(area: HTMLTextAreaElement, line: number): void {
  const lines = area.value.split('\n');
  const end = lines.slice(0, line).join('\n').length;
  area.focus();
  area.setSelectionRange(end - lines[line - 1].length, end);
  area.scrollTop = (area.scrollHeight * (line - 0.5)) / lines.length - area.clientHeight / 2;
}

/** A form's handler. Input that `use` refuses goes to `refuse`, and the line or the empty field at fault gets the focus. */
export function submitting(
  use: (text: string) => void,
  refuse: (problem: string) => void,
): (event: SubmitEvent & { target: HTMLFormElement }) => void {
  return (event) => {
    event.preventDefault();
    const area = event.target.querySelector('textarea');
    try {
      use(area?.value ?? '');
    } catch (error) {
      if (!isInputError(error)) throw error;
      refuse(sentence(error.message));
      if (area && error instanceof LineError) pointAt(area, error.line);
      event.target.querySelector<HTMLElement>('input:placeholder-shown')?.focus();
    }
  };
}

/** Downloads a game's text, which `nothanks review` and the new-game form both read. */
export function exportText(text: string): void {
  const anchor = document.createElement('a');
  anchor.href = `data:text/plain;charset=utf-8,${encodeURIComponent(text)}`;
  anchor.download = 'no-thanks-game.txt';
  anchor.click();
}
