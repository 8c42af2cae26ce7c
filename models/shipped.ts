import { packageFile } from '../env/package-files.js';

/** The shipped opponents, from the weakest to the strongest. */
export const LEVELS = ['easy', 'medium', 'hard', 'champion'] as const;

/** The folder of the model called `name`: a shipped one's, or else `name` itself. */
export function modelFolder(name: string): string {
  return LEVELS.some((level) => level === name) ? packageFile('models', 'shipped', name) : name;
}
