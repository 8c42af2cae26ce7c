import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createProgram } from '../cli/program.js';
import { packageFile } from '../io/package-files.js';
import { resolveConfig } from '../training/config.js';
import { codeBlocks, PAGES, textOf } from './pages.js';

function anchorsOf(page: string) {
  const headings = [...textOf(page).matchAll(/^#+ (.*)$/gm)];
  return headings.map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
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
    const { commands } = createProgram();
    const uses = codeBlocks('sh', 'console').flatMap(({ code }) => [
      ...code.matchAll(/(?:^|\s)nothanks ([a-z]+)([^\n#|&]*)/g),
    ]);
    expect(uses.length).toBeGreaterThan(20);
    for (const [line, name, rest] of uses) {
      const flags = commands.find((command) => command.name() === name)?.options.map(({ long }) => long);
      expect(flags, line).toEqual(expect.arrayContaining(rest.match(/(?<= )--[a-z-]+/g) ?? []));
    }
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
