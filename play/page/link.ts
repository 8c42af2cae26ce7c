import { z } from 'zod';
import { RULES_NAMES } from '../../env/rules.js';
import { validate } from '../../input/validate.js';
import { setupSchema } from '../session.js';

const linkSchema = setupSchema.extend({ rules: z.enum(RULES_NAMES).default('standard') });

/** A setup that fits in a link: its rules have a name. */
export type Deal = z.output<typeof linkSchema>;

/** The fragment of the page's address that stands for `deal`, such as `#seed=7&vs=easy&vs=hard`. */
export function linkOf({ seed, opponents, rules }: Deal): string {
  const fields = new URLSearchParams({ seed: `${seed}` });
  for (const name of opponents) fields.append('vs', name);
  if (rules !== 'standard') fields.set('rules', rules);
  return `#${fields}`;
}

/** The inverse of `linkOf`. A link that was cut short or mistyped is an `InputError`. */
export function readLink(fragment: string): Deal {
  const fields = new URLSearchParams(fragment.replace(/^#/, ''));
  const seed = fields.get('seed') ?? undefined;
  const deal = {
    seed: seed && /^\d+$/.test(seed) ? Number(seed) : seed,
    opponents: fields.getAll('vs'),
    rules: fields.get('rules') ?? undefined,
  };
  return validate(linkSchema, deal, 'link');
}
