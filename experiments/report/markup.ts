import { plain } from '../../input/plain.js';

/** HTML that is safe to put in a page as it is. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(render).join('');
  return plain(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template in which every value is text, unless it is `Markup` already. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: parts }, ...values.map(render)));
}

/**
 * A table whose rows each start with their heading. On a narrow screen each row becomes a block, in which a cell
 * carries its column's name, if that is text.
 */
export function table(kind: string, head: readonly Content[], rows: readonly (readonly Content[])[]): Markup {
  const cell = (content: Content, index: number): Markup => {
    const name = head[index + 1];
    return markup`<td${typeof name === 'string' ? markup` data-name="${name}"` : ''}>${content}</td>`;
  };
  const heading = (name: Content): Markup =>
    markup`<th scope="col"${typeof name === 'string' ? markup` class="name"` : ''}>${name}</th>`;
  const body = rows.map(
    ([first, ...cells]) => markup`<tr><th scope="row">${first}</th>${cells.map(cell)}</tr>\n`,
  );
  return markup`<div class="scroll" tabindex="0"><table class="${kind}">
<thead><tr>${head.map(heading)}</tr></thead>
<tbody>${body}</tbody></table></div>`;
}

export const STYLE = new Markup(`
:root { color-scheme: light dark; --faint: light-dark(#5b6270, #a3aab8); --line: light-dark(#dde0e6, #353a45);
  --paper: light-dark(#fff, #15171c); }
body { max-width: 72rem; margin: 0 auto; padding: 1.5rem 1.25rem 4rem; font: 15px/1.5 system-ui, sans-serif;
  color: light-dark(#1b1e25, #e6e8ee); background: var(--paper); }
h1 { margin: 0; font-size: 1.7rem; }
h2 { margin: 2.5rem 0 0; font-size: 1.2rem; }
p { max-width: 50rem; margin: 0.25rem 0 1rem; color: var(--faint); }
summary { margin: 0.75rem 0; cursor: pointer; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.4rem 0.5rem; border-bottom: 1px solid var(--line); text-align: left; }
th:first-child { padding-left: 0; }
thead th { color: var(--faint); font-size: 0.85rem; font-weight: 500; }
tbody th { min-width: 8rem; }
.words td { overflow-wrap: anywhere; }
tbody th, figcaption, li { font-weight: 600; overflow-wrap: anywhere; }
.figures td, .figures thead th + th { text-align: right; }
.figures td { white-space: nowrap; }
.figures svg { display: block; width: 240px; max-width: none; }
.lead { color: inherit; font-weight: 600; overflow-wrap: anywhere; }
small { display: block; color: var(--faint); }
.swatch { display: inline-block; width: 0.7em; height: 0.7em; margin-right: 0.45em; border-radius: 50%; }
.legend { display: flex; flex-wrap: wrap; gap: 0.2rem 1.25rem; margin: 0 0 1rem; padding: 0; list-style: none; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: 1.25rem; }
figure { margin: 0; break-inside: avoid; }
[role='img'] + .charts { margin-top: 1rem; }
figure svg { width: 100%; }
figure small { overflow-wrap: anywhere; }
@media (max-width: 45rem) {
  .scroll:has(.rows) { overflow: visible; }
  .rows, .rows thead, .rows tbody { display: block; }
  .rows thead { position: sticky; top: 0; background: var(--paper); }
  .rows tr { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 0.3rem 0.5rem; padding: 0.6rem 0;
    border-bottom: 1px solid var(--line); }
  .rows.rows th, .rows.rows td { padding: 0; border: 0; text-align: left; white-space: normal; overflow-wrap: anywhere; }
  .rows th, .rows td:not([data-name]) { grid-column: 1 / -1; }
  .rows .name { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  .rows [data-name]::before { content: attr(data-name); display: block; color: var(--faint); font-size: 0.8rem; }
  .rows svg { width: 100%; max-width: 26rem; }
  .words thead tr { padding: 0; }
  /* A name or a value gets the width that it needs, and the next one goes on a new line. */
  .words, .words thead, .words tbody { display: block; }
  .words.words tr { display: flex; flex-wrap: wrap; column-gap: 1.25rem; }
  .words.rows tbody th { flex-basis: 100%; }
  .words:not(.rows) tr { justify-content: space-between; border-bottom: 1px solid var(--line); }
  .words:not(.rows) :is(th, td) { padding-inline: 0; border: 0; }
}
`);
