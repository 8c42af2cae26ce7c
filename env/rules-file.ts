import { existsSync } from 'node:fs';
import { didYouMean, InputError, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { readDocument } from '../io/documents.js';
import { isRulesName, RULES_NAMES, type RulesChoice, rulesChoiceSchema } from './rules.js';

/** The variant with this name, or the one in this JSON or YAML file. */
export async function loadRules(nameOrFile: string): Promise<RulesChoice> {
  if (isRulesName(nameOrFile)) return nameOrFile;
  if (!existsSync(nameOrFile)) {
    const hint = didYouMean(nameOrFile, RULES_NAMES) || ` Expected ${RULES_NAMES.join(', ')} or a file.`;
    throw new InputError(`unknown rules ${quote(nameOrFile)}.${hint}`);
  }
  return validate(rulesChoiceSchema, (await readDocument(nameOrFile)) ?? {}, `${nameOrFile}: rules`);
}
