import { isRulesName, MAX_PLAYERS, MIN_PLAYERS, RULES_NAMES, type RulesName } from '../../env/rules.js';
import { didYouMean, quote } from '../../input/errors.js';
import type { Setup } from '../session.js';

const FIELDS = ['seed', 'vs', 'rules'];
/** What mail and chat programs add to a link that passes through them. */
const TRACKING = /^utm_|clid$/;

/** A setup that fits in a link: its rules have a name. */
export interface Deal extends Setup {
  rules: RulesName;
}

/** What could be read of a link, and what could not. It is a whole deal if it has no `problems`. */
export interface ReadLink extends Omit<Deal, 'seed'> {
  seed?: number;
  problems: string[];
}

/** The fragment of the page's address that stands for `deal`, such as `#seed=7&vs=easy&vs=hard`. */
export function linkOf({ seed, opponents, rules }: Deal): string {
  const fields = new URLSearchParams({ seed: `${seed}` });
  for (const name of opponents) fields.append('vs', name);
  if (rules !== 'standard') fields.set('rules', rules);
  return `#${fields}`;
}

/** `#table` is the form for a real table, and `#table=ID` a game at one that this browser has saved. */
export function isTableLink(fragment: string): boolean {
  return /^#table(=|$)/.test(fragment);
}

/** The choice that `word` is, or is a slip for. */
export function nearest(word: string, choices: readonly string[]): string | undefined {
  return choices.find((choice) => didYouMean(word, choices).includes(`"${choice}"`));
}

/** The fields of a deal that stand in the query, where they have no effect. The rest of it is the host's. */
export function strayFields(query: string): [string, string][] {
  return [...new URLSearchParams(query)].filter(([name]) => FIELDS.includes(name));
}

/** Each field's values. A misspelt field counts as the one that was meant, so that the form starts from it. */
function valuesOf(fragment: string, query: string, problems: string[]): (field: string) => string[] {
  const stray = strayFields(query);
  if (stray.length > 0) problems.push('The link has "?" where it needs "#".');
  const fields = [...stray, ...new URLSearchParams(fragment.replace(/^#/, ''))].map(([name, value]) => {
    if (FIELDS.includes(name) || TRACKING.test(name)) return { name, value };
    const hint = didYouMean(name, FIELDS) || ' It takes "seed", "vs" and "rules".';
    problems.push(`The link has an unknown field ${quote(name)}.${hint}`);
    return { name: nearest(name, ['seed', 'rules']), value };
  });
  return (field) => fields.filter(({ name }) => name === field).map(({ value }) => value);
}

/** The inverse of `linkOf`. It keeps the valid fields of a link that was cut short or mistyped. */
export function readLink(fragment: string, query = ''): ReadLink {
  const problems: string[] = [];
  const values = valuesOf(fragment, query, problems);
  const [seedText, rulesText = 'standard'] = ['seed', 'rules'].map((field): string | undefined => {
    if (values(field).length > 1) problems.push(`The link has "${field}" more than once.`);
    return values(field).at(0);
  });

  const seed =
    /^\d+$/.test(seedText ?? '') && Number.isSafeInteger(Number(seedText)) ? Number(seedText) : undefined;
  if (seedText === undefined) problems.push('The link has no "seed", the number of the deal.');
  else if (seed === undefined)
    problems.push(`The link's "seed" is ${quote(seedText)}, expected a whole number of up to 15 digits.`);

  // A typed "+" reaches the page as a space.
  const opponents = values('vs').map((name) => name.replace(/ (search(:\w+)?)$/, '+$1'));
  if (opponents.length < MIN_PLAYERS - 1 || opponents.length > MAX_PLAYERS - 1) {
    problems.push(
      `The link needs a "vs" for each of ${MIN_PLAYERS - 1} to ${MAX_PLAYERS - 1} opponents, and has ${opponents.length}.`,
    );
  }

  if (!isRulesName(rulesText))
    problems.push(`The link's "rules" is ${quote(rulesText)}, expected one of: ${RULES_NAMES.join(', ')}.`);
  const rules = RULES_NAMES.find((name) => name === nearest(rulesText, RULES_NAMES)) ?? 'standard';
  return { seed, opponents: opponents.slice(0, MAX_PLAYERS - 1), rules, problems };
}
