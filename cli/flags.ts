// Flags that several commands share. Nothing here loads zod, so that `--help` stays quick: a flag only turns
// text into a value, and the library function that receives it checks the range.
import { InvalidArgumentError, Option } from 'commander';
import type { RulesChoice } from '../env/rules.js';
import { parseCount, parseSeed } from '../input/count.js';

/** A whole number, also as `12M` or `50k`. */
export function wholeNumber(text: string): number {
  const count = parseCount(text);
  if (count === undefined) throw new InvalidArgumentError('Expected a whole number, such as 1000 or 12M.');
  return count;
}

export function decimal(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError('Expected a number, such as 2 or 0.5.');
  return Number(text);
}

/** Any 64-bit integer. */
export function seedNumber(text: string): number {
  const seed = parseSeed(text);
  if (seed === undefined)
    throw new InvalidArgumentError('Expected a whole number of up to 64 bits, other than -1.');
  return seed;
}

export function commaList(text: string): string[] {
  return text.split(',').map((item) => item.trim());
}

export function seedFlag(): Option {
  return new Option('--seed <number>', 'the same seed gives the same result')
    .argParser(seedNumber)
    .default(1);
}

export function workersFlag(): Option {
  return new Option('--workers <count>', 'worker threads (default: one for each core)').argParser(
    wholeNumber,
  );
}

export function rulesFlag(): Option {
  return new Option('--rules <name|file>', 'standard, tactical, short, or a JSON or YAML file').default(
    'standard',
  );
}

export function jsonFlag(): Option {
  return new Option('--json', 'print the result as JSON');
}

/** The value of `--rules`. */
export async function readRulesFlag(text: string): Promise<RulesChoice> {
  const { loadRules } = await import('../env/rules-file.js');
  return loadRules(text);
}
