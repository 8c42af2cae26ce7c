import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import * as esbuild from 'esbuild';
import express from 'express';
import { type Browser, chromium } from 'playwright-core';
import * as vite from 'vite';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import * as library from '../../../index.js';
import { packageFile } from '../../../io/package-files.js';
import { LEVELS } from '../../../models/sources.js';
import { scratch } from '../../cli.js';
import { findProgram, lacks } from '../../needs.js';
import { listen } from '../../serve/fixtures.js';
import { type Choice, play } from './play.js';

/** A project with the package installed, and no configuration for either bundler. */
const project = scratch();
mkdirSync(join(project, 'node_modules'));
symlinkSync(packageFile(), join(project, 'node_modules', 'nothanks-rl'), 'junction');
for (const file of ['main.js', 'play.ts', 'tfjs.js'])
  cpSync(new URL(file, import.meta.url), join(project, file));
const PAGE = '<!doctype html><script type="module" src="./main.js"></script>';
writeFileSync(join(project, 'index.html'), PAGE);
const entry = join(project, 'main.js');

const modelJson = (name: string) =>
  JSON.parse(readFileSync(packageFile('models/shipped', name, 'model.json'), 'utf8'));
const weightsFile = (name: string) => modelJson(name).weightsManifest[0].paths[0];

const NAMES = ['random', 'advice', 'mcts:5', ...LEVELS, 'champion-1', 'champion-1+search:4'];
/** The package reads its models from their folders, and so shares no loader with the bundles. */
const expected = await play(library, NAMES);
const gameOf = (name: string) => expected[NAMES.indexOf(name)];

/** A model of one's own, by its folder's address and as bytes. Any shipped one will do. */
const ownModel = (folder: string): Choice[] => [
  { url: folder },
  { json: `${folder}/model.json`, weights: `${folder}/${weightsFile('easy')}` },
];
const serveModel = () => express().use('/mine', express.static(packageFile('models/shipped/easy')));

async function withEsbuild(options: esbuild.BuildOptions) {
  const outdir = scratch();
  const { warnings } = await esbuild.build({ entryPoints: [entry], bundle: true, outdir, ...options });
  expect(warnings).toEqual([]);
  return outdir;
}

async function withVite({ build, ...config }: vite.InlineConfig = {}) {
  const outDir = scratch();
  const warnings: string[] = [];
  const customLogger = { ...vite.createLogger('silent'), warn: (text: string) => void warnings.push(text) };
  await vite.build({
    root: project,
    logLevel: 'warn',
    customLogger,
    build: { outDir, emptyOutDir: true, ...build },
    ...config,
  });
  // Of a Node built-in, vite only warns. Its advice on large chunks is no fault.
  expect(warnings.filter((text) => !text.includes('larger than'))).toEqual([]);
  return outDir;
}

describe.each([
  ['esbuild', 'main.js', () => withEsbuild({ platform: 'node' })],
  ['vite', 'main.mjs', () => withVite({ build: { ssr: entry }, ssr: { noExternal: true } })],
])('a bundle from %s, alone in a folder under Node', (_, main, bundle) => {
  let cwd: string;
  beforeAll(async () => void (cwd = await bundle()));

  async function run(choices: Choice[], ...flags: string[]) {
    const args = [...flags, main, JSON.stringify(choices)];
    const { stdout } = await promisify(execFile)(process.execPath, args, {
      cwd,
      env: {},
      maxBuffer: 2 ** 24,
    });
    return JSON.parse(stdout);
  }

  it('plays as the package does', async () => {
    expect(await run(NAMES)).toEqual(expected);
  });

  it("plays a model of one's own, from a URL and from bytes", async () => {
    const { url } = await listen(serveModel());
    expect(await run(ownModel(`${url}/mine`))).toEqual([gameOf('easy'), gameOf('easy')]);
  });

  it('plays the same with neither eval nor WebAssembly', async () => {
    writeFileSync(join(cwd, 'bare.cjs'), 'delete globalThis.WebAssembly;');
    const flags = ['--disallow-code-generation-from-strings', '--require', './bare.cjs'];
    expect(await run(['champion'], ...flags)).toEqual([gameOf('champion')]);
  });
});

it('makes at most 260 kB of nothanks-rl/agents with esbuild, without its models', async () => {
  const folder = await withEsbuild({ format: 'esm', splitting: true, minify: true });
  const isModel = (file: string) => /^(beginner|easy|medium|hard|champion)\b/.test(file);
  const sizes = readdirSync(folder).flatMap((file) =>
    isModel(file) ? [] : statSync(join(folder, file)).size,
  );
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(260_000);
});

const executablePath = findProgram('chromium', 'chromium-browser', 'google-chrome');

/** JavaScript engines differ in the last digit of `Math.exp`, which turns a network's outputs into probabilities. */
const nearly = (games: object[]) =>
  JSON.parse(JSON.stringify(games), (_, value) =>
    typeof value === 'number' ? expect.closeTo(value, 12) : value,
  );

describe.skipIf(lacks('Chromium', executablePath))('in Chromium', () => {
  let browser: Browser;
  beforeAll(async () => void (browser = await chromium.launch({ executablePath })));
  afterAll(() => browser.close());

  /** What the page at `url` first prints, as JSON. */
  async function printedAt(url: string) {
    const page = await browser.newPage();
    const printed = new Promise<string>((resolve, reject) =>
      page.on('pageerror', reject).on('console', (line) => line.type() === 'log' && resolve(line.text())),
    );
    await page.goto(url, { waitUntil: 'commit' });
    return JSON.parse(await printed.finally(() => page.close()));
  }

  async function esbuildSite() {
    const folder = await withEsbuild({ format: 'esm', splitting: true, minify: true });
    writeFileSync(join(folder, 'index.html'), PAGE);
    return folder;
  }

  it("wraps a LayersModel of the page's own tfjs, and answers as that does", async () => {
    const folder = await withEsbuild({
      entryPoints: { main: join(project, 'tfjs.js') },
      format: 'esm',
      splitting: true,
      nodePaths: [packageFile('node_modules')],
    });
    writeFileSync(join(folder, 'index.html'), PAGE);
    const { predicted, decided } = await printedAt((await listen(express().use(express.static(folder)))).url);
    expect(new Set(predicted).size).toBeGreaterThan(3);
    expect(decided).toEqual(predicted.map((chance: number) => expect.closeTo(chance, 5)));
  });

  describe.each([
    ['esbuild', esbuildSite],
    ['vite', withVite],
  ])('a bundle from %s', (_, bundle) => {
    let folder: string;
    beforeAll(async () => void (folder = await bundle()));

    /** Opens the app, and gives its games and the scripts that it fetched. */
    async function visit(choices: Choice[], policy?: string) {
      const scripts: Buffer[] = [];
      const setHeaders = (response: express.Response, path: string) => {
        if (policy) response.setHeader('Content-Security-Policy', policy);
        if (path.endsWith('.js')) scripts.push(readFileSync(path));
      };
      const { url } = await listen(serveModel().use(express.static(folder, { setHeaders })));
      return { games: await printedAt(`${url}/#${encodeURIComponent(JSON.stringify(choices))}`), scripts };
    }

    it('plays as the package does', async () => {
      expect((await visit(NAMES)).games).toEqual(nearly(expected));
    });

    it("plays a model of one's own, from an address relative to the page and from bytes", async () => {
      expect((await visit(ownModel('mine'))).games).toEqual(nearly([gameOf('easy'), gameOf('easy')]));
    });

    it('fetches a shipped model only when it is asked for, and under 400 kB gzipped for the champion', async () => {
      const modelsIn = ({ scripts }: { scripts: Buffer[] }) =>
        LEVELS.filter((name) => scripts.join('').includes(modelJson(name).userDefinedMetadata.checksum));
      expect(modelsIn(await visit(['advice']))).toEqual([]);
      const champion = await visit(['champion']);
      expect(modelsIn(champion)).toEqual(['champion']);
      expect(champion.scripts.reduce((sum, script) => sum + gzipSync(script).length, 0)).toBeLessThan(
        400_000,
      );
    });

    it.each(["default-src 'self'; script-src 'self' 'wasm-unsafe-eval'", "default-src 'self'"])(
      'plays the same under the policy %s',
      async (policy) => {
        expect((await visit(['champion'], policy)).games).toEqual(nearly([gameOf('champion')]));
      },
    );
  });
});
