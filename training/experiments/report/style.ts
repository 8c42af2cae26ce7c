import { Markup } from './markup.js';

export const STYLE = new Markup(`
:root { color-scheme: light dark; --faint: light-dark(#5b6270, #a3aab8); --line: light-dark(#dde0e6, #353a45); }
body { max-width: 72rem; margin: 0 auto; padding: 1.5rem 1.25rem 4rem; font: 15px/1.5 system-ui, sans-serif;
  color: light-dark(#1b1e25, #e6e8ee); background: light-dark(#fff, #15171c); }
h1 { margin: 0; font-size: 1.7rem; }
h2 { margin: 2.5rem 0 0; font-size: 1.2rem; }
p { max-width: 50rem; margin: 0.25rem 0 1rem; color: var(--faint); }
summary { margin: 0.75rem 0; cursor: pointer; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.4rem 0.7rem; border-bottom: 1px solid var(--line); text-align: left; }
th:first-child { padding-left: 0; }
thead th { color: var(--faint); font-size: 0.85rem; font-weight: 500; }
tbody th { min-width: 8rem; }
tbody th, figcaption, li { font-weight: 600; overflow-wrap: anywhere; }
.figures td, .figures thead th + th { text-align: right; }
.figures td { white-space: nowrap; }
.figures svg { max-width: none; }
small { display: block; color: var(--faint); }
.swatch { display: inline-block; width: 0.7em; height: 0.7em; margin-right: 0.45em; border-radius: 50%; }
.legend { display: flex; flex-wrap: wrap; gap: 0.2rem 1.25rem; margin: 0 0 1rem; padding: 0; list-style: none; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: 1.25rem; }
figure { margin: 0; break-inside: avoid; }
[role='img'] + .charts { margin-top: 1rem; }
figure svg { width: 100%; }
`);
