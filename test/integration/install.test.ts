import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { packageFile } from '../../io/package-files.js';
import { scratch } from '../cli.js';
import { findProgram, lacks } from '../needs.js';
import { codeBlocks } from '../pages.js';
import { serve } from '../serve/fixtures.js';

// Without the settings that `npm run` hands down, which would point npm back at this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)|^NODE_PATH$/.test(name),
  ),
);
const run = async (cwd: string, program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args, { cwd, env })).stdout;
const install = (cwd: string, ...args: string[]) =>
  run(cwd, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...args);

const PROGRAM = `
import { evaluate, Game, loadAgent, type Position } from 'nothanks-rl';
import { NoThanksEnv } from 'nothanks-rl/env';

const position: Position = Game.deal({ seed: 1 }).position();
const champion = await loadAgent('champion');
const observation: Float32Array = new NoThanksEnv({ opponents: [champion] }).reset({ seed: 1 }).observation;
const { results } = await evaluate({ agent: champion, against: ['random'], deals: 5 });
// @ts-expect-error: the types are real
const wrong: number = champion.act(position);
console.log(observation.length > 0, results[0].games, typeof wrong);
`;

/** The README's network, under the type that the package gives it. */
const NETWORK = codeBlocks('js')
  .find(({ page, code }) => page === 'README.md' && code.includes('network.mjs'))!
  .code.replace(
    'export default',
    "import { type NetworkFunction, train } from 'nothanks-rl';\nconst network: NetworkFunction =",
  )
  .concat('export const run = () => train({ network });');

/** The package's own types against those that a generator makes of the server's description, and back. */
const CLIENT = `
import type * as ours from 'nothanks-rl';
import { Game } from 'nothanks-rl/agents';
import type { components } from './api.js';

type Theirs = components['schemas'];
const position = Game.deal({ rules: 'tactical' }).position();
export const sent: Theirs['ActRequest'] = { position };
export const own: [ours.ActRequest, ours.BatchRequest, ours.AnalyzeRequest] = [{ position }, { positions: [position] }, { position }];
// @ts-expect-error: the types are real
export const wrong: ours.AnalyzeRequest = { position, objective: 'fun' };

export const requests = (all: Theirs): typeof own => [all.ActRequest, all.BatchRequest, all.AnalyzeRequest];
export const replies = (all: Theirs): [ours.Decision, ours.BatchReply, ours.Analysis, ours.AgentsReply, ours.HealthReply, ours.ProblemReply] =>
  [all.Decision, all.BatchReply, all.Analysis, all.Agents, all.Health, all.Problem];
`;

/** Compiles a file of a project that checks its libraries' declarations too, and gives the errors. */
function compile(project: string, file: string, source: string, target: string) {
  writeFileSync(join(project, file), source);
  const tsc = packageFile('node_modules', 'typescript', 'bin', 'tsc');
  const flags = ['--strict', '--module', 'nodenext', '--target', target, '--types', 'node'];
  return run(project, process.execPath, tsc, file, ...flags).catch((error) => error.stdout || error);
}

async function projectWith(source: string) {
  const project = scratch();
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  await install(project, source);
  return project;
}

async function expectCommandToWork(nothanks: string) {
  const cwd = scratch();
  expect(await run(cwd, nothanks, 'train', '--steps', '100k', '--workers', '2', '--out', 'my run')).toContain(
    'Saved in my run',
  );
  const { results } = JSON.parse(
    await run(
      cwd,
      nothanks,
      'eval',
      'champion',
      '--against',
      'my run',
      '--deals',
      '5000',
      '--workers',
      '2',
      '--json',
    ),
  );
  expect(results[0].winShare).toBeGreaterThan(0.5);

  const server = spawn(nothanks, ['serve', '--port', '0'], { cwd, env });
  try {
    let output = '';
    for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (output += text));
    const [url] = await vi.waitUntil(() => /http:\/\/127\.0\.0\.1:\d+/.exec(output), { timeout: 60_000 });
    const script = /src="([^"]+)"/.exec(await (await fetch(url)).text())![1];
    expect((await fetch(new URL(script, url))).headers.get('content-type')).toContain('javascript');
    const position = { card: 26, tokens: 0, player: 0, hands: [[], [], []], chips: [11, 11, 11] };
    const reply = await fetch(`${url}/v1/act`, {
      method: 'POST',
      body: JSON.stringify({ position, agent: 'mcts' }),
    });
    expect(await reply.json()).toMatchObject({ action: 'pass' });
  } finally {
    server.kill();
    await once(server, 'close');
  }
}

async function expectDependencyToWork(project: string) {
  expect(await compile(project, 'program.ts', PROGRAM, 'es2020')).toBe('');
  expect(await run(project, process.execPath, 'program.js')).toBe('true 15 string\n');
  expect(existsSync(join(project, 'node_modules', '@tensorflow', 'tfjs-node'))).toBe(false);
  await expectCommandToWork(join(project, 'node_modules', '.bin', 'nothanks'));
}

describe('the package, installed in a folder with spaces', { timeout: 900_000 }, () => {
  const [source, packed] = [scratch(), scratch()];
  let tarball: string;
  let project: string;

  // From a copy with no build, as in a fresh clone, which also leaves this checkout's dist/ to the other tests.
  beforeAll(async () => {
    const files = await run(
      packageFile(),
      'git',
      'ls-files',
      '-z',
      '--cached',
      '--others',
      '--exclude-standard',
    );
    for (const file of files.split('\0').filter((name) => name && existsSync(packageFile(name)))) {
      cpSync(packageFile(file), join(source, file));
    }
    await run(source, 'git', 'init', '--quiet');
    await run(source, 'git', 'add', '--all');
    await run(
      source,
      'git',
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.com',
      'commit',
      '--quiet',
      '--message=Copy',
    );
    await run(source, 'npm', 'pack', '--pack-destination', packed);
    tarball = join(packed, readdirSync(packed)[0]);
    project = await projectWith(tarball);
  }, 900_000);

  it('works from the tarball as a dependency', () => expectDependencyToWork(project));

  it.each(['es2020', 'esnext'])("types the README's network under the target %s", async (target) => {
    expect(await compile(project, 'network.ts', NETWORK, target)).toBe('');
  });

  const generator = findProgram('openapi-typescript');
  it.skipIf(lacks('openapi-typescript', generator))('has the types of a generated client', async () => {
    writeFileSync(join(project, 'openapi.json'), (await (await serve()).send('/openapi.json')).bytes);
    await run(project, process.execPath, generator!, 'openapi.json', '--output', 'api.ts');
    expect(await compile(project, 'client.ts', CLIENT, 'es2020')).toBe('');
  });

  it('works from the tarball globally', async () => {
    const prefix = scratch();
    await install(prefix, '--global', '--prefix', prefix, tarball);
    await expectCommandToWork(join(prefix, 'bin', 'nothanks'));
  });

  it('works from a git URL as a dependency', async () =>
    expectDependencyToWork(await projectWith(`git+${pathToFileURL(source).href}`)));
});
