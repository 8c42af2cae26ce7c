// What the recipes in models/recipes/ need of each other. Paths are from the repository's root.
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

const root = new URL('..', import.meta.url);

/** @type {(file: string) => string} */
const read = (file) => readFileSync(new URL(file, root), 'utf8');

/** The shipped models that have a recipe. */
export const LEVELS = readdirSync(new URL('models/recipes', root))
  .filter((file) => file.endsWith('.yaml'))
  .map((file) => basename(file, '.yaml'));

/** @type {(recipe: string) => boolean} */
export const isSweep = (recipe) => /^variants:/m.test(read(recipe));

/**
 * A recipe, after every stage that it needs: those whose runs it or its teacher names, and theirs in turn.
 * @param {string} recipe
 * @returns {string[]}
 */
export function trainingOrder(recipe) {
  const text = read(recipe);
  const teacher = /^teacher: (.+\.mjs)$/m.exec(text);
  const runs = (teacher ? text + read(teacher[1]) : text).matchAll(/runs\/recipes\/([\w-]+)/g);
  const stages = [...runs].flatMap(([, stage]) => trainingOrder(`models/recipes/stages/${stage}.yaml`));
  return [...new Set([...stages, recipe])];
}
