import { readdirSync, readFileSync } from 'node:fs';
import { packageFile } from '../io/package-files.js';

const docs = readdirSync(packageFile('docs')).filter((file) => file.endsWith('.md'));

export const PAGES = ['README.md', ...docs.map((file) => `docs/${file}`)];

/** Its blocks depend on one another, so a test of its own runs them in order. */
export const TUTORIAL = 'docs/tutorial.md';

export const textOf = (page: string) => readFileSync(packageFile(page), 'utf8');

/** Every fenced block of the manual in one of these languages. */
export function codeBlocks(...languages: string[]) {
  return PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/^```(\w*)\n(.*?)^```$/gms)]
      .filter(([, language]) => languages.includes(language))
      .map(({ 2: code, index, input }) => ({ page, code, line: input.slice(0, index).split('\n').length })),
  );
}
