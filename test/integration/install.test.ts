import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { packageFile } from '../../io/package-files.js';
import { scratch } from '../cli.js';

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

async function expectDependencyToWork(source: string) {
  const project = scratch();
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  await install(project, source);
  writeFileSync(join(project, 'program.ts'), PROGRAM);
  const tsc = packageFile('node_modules', 'typescript', 'bin', 'tsc');
  await run(
    project,
    process.execPath,
    tsc,
    'program.ts',
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2023',
    '--types',
    'node',
  );
  expect(await run(project, process.execPath, 'program.js')).toBe('true 15 string\n');
  expect(existsSync(join(project, 'node_modules', '@tensorflow', 'tfjs-node'))).toBe(false);
  await expectCommandToWork(join(project, 'node_modules', '.bin', 'nothanks'));
}

describe('the package, installed in a folder with spaces', { timeout: 900_000 }, () => {
  const [source, packed] = [scratch(), scratch()];
  let tarball: string;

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
  }, 900_000);

  it('works from the tarball as a dependency', () => expectDependencyToWork(tarball));

  it('works from the tarball globally', async () => {
    const prefix = scratch();
    await install(prefix, '--global', '--prefix', prefix, tarball);
    await expectCommandToWork(join(prefix, 'bin', 'nothanks'));
  });

  it('works from a git URL as a dependency', () =>
    expectDependencyToWork(`git+${pathToFileURL(source).href}`));
});
