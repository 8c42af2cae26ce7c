import * as z from 'zod';
import { MAX_EARLIER, seriesSchema } from '../../env/position.js';
import { MAX_PLAYERS, MIN_PLAYERS, RULES_NAMES, type RulesName } from '../../env/rules.js';
import { didYouMean, quote } from '../../input/errors.js';
import type { Setup } from '../session.js';

export const LINK_FIELDS = ['seed', 'vs', 'rules', 'series', 'replay'];

/** A setup that fits in a link: its rules have a name. */
export interface Deal extends Setup {
  rules: RulesName;
}

/** What could be read of a link, and what could not. It is a whole deal if it has no `problems`. */
export interface ReadLink extends Omit<Deal, 'seed'> {
  seed?: number;
  replay?: number;
  problems: string[];
}

/** The fragment of the page's address for `deal`, such as `#seed=7&vs=easy&vs=hard`. `replay` names a further game of it. */
export function linkOf({ seed, opponents, rules, series }: Deal, replay?: number): string {
  const fields = new URLSearchParams({ seed: `${seed}` });
  for (const name of opponents) fields.append('vs', name);
  if (rules !== 'standard') fields.set('rules', rules);
  if (series !== undefined) fields.set('series', `${series}`);
  if (replay !== undefined) fields.set('replay', `${replay}`);
  return `#${fields}`;
}

/** `#table` is the form for a real table, and `#table=ID` a game at one that this browser has saved. */
export function isTableLink(fragment: string): boolean {
  return /^#table(=|$)/.test(fragment);
}

const digits = z.string().regex(/^\d+$/).transform(Number);
const numberSchema = z.tuple([digits.pipe(z.int())]);
const lengthSchema = z.tuple([digits.pipe(seriesSchema)]);
const rulesSchema = z.tuple([z.enum(RULES_NAMES)]);
const opponentsSchema = z
  .array(z.string().min(1))
  .min(MIN_PLAYERS - 1)
  .max(MAX_PLAYERS - 1);

/** The inverse of `linkOf`. It keeps the valid fields of a link that was cut short or mistyped. */
export function readLink(fragment: string): ReadLink {
  const fields = new URLSearchParams(fragment.slice(1));
  const problems = [...new Set(fields.keys())]
    .filter((name) => !LINK_FIELDS.includes(name))
    .map((name) => `The link has an unknown field ${quote(name)}.${didYouMean(name, LINK_FIELDS)}`);
  const read = <Value>(name: string, schema: z.ZodType<Value>, expected: string): Value | undefined => {
    const given = fields.getAll(name);
    const { data } = schema.safeParse(given);
    if (!data)
      problems.push(
        `The link's "${name}" is ${given.slice(0, MAX_PLAYERS).map(quote).join(' and ') || 'missing'}, expected ${expected}.`,
      );
    return data;
  };
  const [seed] = read('seed', numberSchema, 'one whole number of up to 15 digits') ?? [];
  const [replay] = (fields.has('replay') && read('replay', numberSchema, 'one whole number')) || [];
  const [series] = (fields.has('series') && read('series', lengthSchema, `1 to ${MAX_EARLIER} games`)) || [];
  const [rules] = (fields.has('rules') && read('rules', rulesSchema, `one of ${RULES_NAMES.join(', ')}`)) || [
    'standard' as const,
  ];
  read('vs', opponentsSchema, `${MIN_PLAYERS - 1} to ${MAX_PLAYERS - 1} opponents`);
  // A typed "+" reaches the page as a space.
  const opponents = fields.getAll('vs').map((name) => name.replace(/ (search(:\w+)?)$/, '+$1'));
  return {
    seed,
    opponents: opponents.filter(Boolean).slice(0, MAX_PLAYERS - 1),
    rules,
    series,
    replay,
    problems,
  };
}
