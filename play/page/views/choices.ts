import { html, type TemplateResult } from 'lit-html';
import { live } from 'lit-html/directives/live.js';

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
