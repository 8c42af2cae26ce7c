import { describe, expect, test, vi } from 'vitest';
import { packageFile } from '../../io/package-files.js';
import { botFile, program } from '../arena/bots.js';
import { runCli, scratch, startCli } from '../cli.js';

// A command is done once its output has closed, and the bots' children below share its stderr. So a child that is
// left behind fails the test by keeping it waiting.
const FOR_EVER = `process.execPath, ['-e', 'setTimeout(() => {}, 600_000)'], { stdio: 'inherit' }`;

const IMPORTS = `import { execFileSync, spawn } from 'node:child_process'; import { writeSync } from 'node:fs';`;
const bot = (onLoad: string, onMove = '') =>
  botFile(
    `${IMPORTS} ${onLoad}; export default ({ tokens }) => { ${onMove}; return tokens > 7 ? 'take' : 'pass'; };`,
  );

const COMMANDS: Record<string, (agent: string) => string[]> = {
  eval: (agent) => ['eval', agent, '--deals', '2', '--against', 'advice', '--timeout', '1'],
  analyze: (agent) => [
    'analyze',
    packageFile('examples', 'position.json'),
    '--agent',
    agent,
    '--timeout',
    '1',
  ],
};

describe.each(Object.keys(COMMANDS))('%s', (command) => {
  const run = (agent: string) => runCli([...COMMANDS[command](agent), '--json'], { cwd: scratch() });

  test('ends with clean output, though the bot prints in every way and leaves a timer and a child', async () => {
    const onLoad = `console.log('one'); writeSync(1, 'two'); setInterval(() => console.log('tick'), 200);
      execFileSync(process.execPath, ['-p', '"three"'], { stdio: 'inherit' }); spawn(${FOR_EVER})`;
    const { code, stdout, stderr } = await run(
      bot(`${onLoad}; let said`, `said ??= process.stdout.write('four')`),
    );
    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout)).toBeTypeOf('object');
    for (const word of ['one', 'two', 'three', 'four']) expect(stderr).toContain(word);
  });

  test.concurrent.each([
    ['exits', 'process.exit(0)', /exit/],
    ['throws escape codes', String.raw`throw Error('\x1b[31mred\x9b\x07')`, /threw: .\[31mred..\n/],
    ['waits for a child', `execFileSync(${FOR_EVER})`, /timed out/],
  ])('fails with 1 when the bot %s', async (_, onMove, message) => {
    const { code, stdout, stderr } = await run(bot('', onMove));
    expect([code, stdout], stderr).toEqual([1, '']);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/[^\P{Cc}\n]/u);
  });

  test('fails with 2 when the bot exits as it loads', async () => {
    expect(await run(bot('process.exit(0)'))).toMatchObject({ code: 2, stdout: '' });
  });

  test('plays a program, passes its stderr on, and ends its children', async () => {
    const { code, stdout, stderr } = await run(
      program(
        `state.child ??= (console.error('hello'), spawn(${FOR_EVER.replace("'inherit'", "['ignore', 1, 2]")})); answer(move)`,
      ),
    );
    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout)).toBeTypeOf('object');
    expect(stderr).toContain('hello');
  });
});

test.each(['SIGINT', 'SIGKILL'] as const)('a stuck program ends when its command gets %s', async (signal) => {
  const { child, output, done } = startCli([
    'eval',
    program('writeSync(2, "stuck"); for (;;);'),
    '--timeout',
    '600',
  ]);
  await vi.waitUntil(() => output.stderr.includes('stuck'), 60_000);
  child.kill(signal);
  expect(await done).toMatchObject({ code: null, stdout: '' });
});

test('a program that never answers is asked whether it flushes', async () => {
  const { code, stderr } = await runCli(['eval', program(''), '--timeout', '0.1']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('does it flush its output')]);
});

const exploit = (agent: string) => [
  'exploit',
  agent,
  '--no-start',
  '--steps',
  '1k',
  '--deals',
  '2',
  '--workers',
  '2',
];

test('a bot is timed on every move, however many it has made', async () => {
  const { code, stderr } = await runCli(COMMANDS.analyze(bot('let moves = 0', 'while (++moves > 1200);')));
  expect([code, stderr]).toEqual([1, expect.stringMatching(/bot.mjs" timed out after 1 s/)]);
});

test('a program plays in training, under the timeout', async () => {
  expect(await runCli(exploit(program('answer(move)')), { cwd: scratch() })).toMatchObject({ code: 0 });
  const stuck = program('if (++state.seen < 5) answer(move)');
  const { code, stderr } = await runCli([...exploit(stuck), '--timeout', '0.5'], { cwd: scratch() });
  expect([code, stderr]).toEqual([1, expect.stringContaining('timed out after 0.5 s')]);
});

test.each([COMMANDS.eval, COMMANDS.analyze, exploit])('no bot inherits a secret (%#)', async (command) => {
  const env = {
    NOTHANKS_TOKEN: 'hush',
    NOTHANKS_AGENT_TOKEN: 'hush',
    NOTHANKS_QUEUE_PASSWORD: 'hush',
    OWN: 'kept',
  };
  const tell =
    'writeSync(2, Object.values(process.env).filter((value) => /^(hush|kept)$/.test(value)).join())';
  for (const agent of [bot(tell), program(`state.told ??= ${tell}; answer(move)`)]) {
    const { code, stderr } = await runCli(command(agent), { env, cwd: scratch() });
    expect([code, stderr.includes('kept'), stderr.includes('hush')], stderr).toEqual([0, true, false]);
  }
});
