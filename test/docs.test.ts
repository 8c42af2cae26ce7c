import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createProgram } from '../cli/program.js';
import { packageFile } from '../io/package-files.js';
import { resolveConfig } from '../training/config.js';
import { PAGES, textOf } from './pages.js';

function anchorsOf(page: string) {
  const headings = [...textOf(page).matchAll(/^#+ (.*)$/gm)];
  return headings.map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

/** The command lines in a text, in blocks or in sentences. */
const usesIn = (text: string) => [
  ...text.replaceAll('\\\n', '').matchAll(/(?<![^\s`])nothanks ([a-z][\w-]*)([^\n`#|&]*)/g),
];

function unknownWords([, name, rest]: string[]) {
  const command = createProgram().commands.find((one) => one.name() === name);
  if (!command) return [name];
  const known = ['--help', ...command.options.map(({ long }) => long)];
  return (rest.match(/(?<= )--[a-z-]+/g) ?? []).flatMap((flag) =>
    known.includes(flag) ? [] : `${name} ${flag}`,
  );
}

describe('the manual', () => {
  it.each(PAGES)('has no broken link in %s', (page) => {
    const links = [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)];
    const broken = links.filter(([, path, anchor]) => {
      const target = path ? posix.join(posix.dirname(page), path) : page;
      return !existsSync(packageFile(target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });

  it('is listed page by page in the README', () => {
    for (const page of PAGES.slice(1)) expect(textOf('README.md')).toContain(`(${page})`);
  });

  it('shows only commands and flags that exist', () => {
    const uses = PAGES.flatMap((page) => usesIn(textOf(page)));
    expect(uses.length).toBeGreaterThan(20);
    expect(uses.flatMap(unknownWords)).toEqual([]);
  });

  it.each([
    ['nothanks evaluate', 'evaluate'],
    ['Run `npx nothanks self-play`.', 'self-play'],
    ['$ nothanks eval hard \\\n  --games 5 | sort --unique', 'eval --games'],
  ])('would be caught showing %j', (text, unknown) => {
    expect(usesIn(text).flatMap(unknownWords)).toEqual([unknown]);
  });

  it('gives every training setting with its default', () => {
    const rows = [...textOf('docs/training.md').matchAll(/^\| `([\w.]+)` \| `([^`]+)` \|/gm)];
    const documented = Object.fromEntries(
      rows.filter(([, key]) => !key.includes('json')).map(([, key, value]) => [key, JSON.parse(value)]),
    );
    const defaults = Object.entries(resolveConfig({})).flatMap(([key, value]) =>
      typeof value === 'object' && !Array.isArray(value)
        ? Object.entries(value).map(([inner, leaf]) => [`${key}.${inner}`, leaf])
        : [[key, value]],
    );
    expect(documented).toEqual(Object.fromEntries(defaults));
  });
});
