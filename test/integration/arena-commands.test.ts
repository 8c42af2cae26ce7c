import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { compare } from '../../arena/compare.js';
import { packageFile } from '../../io/package-files.js';
import { exploit } from '../../training/exploit.js';
import { program } from '../arena/bots.js';
import { runCli, scratch } from '../cli.js';

const FIXTURE = packageFile('test', 'fixtures', 'records-v1.msgpack');

test('what a bot prints goes to stderr, and its failure exits with 1 and no stack', async () => {
  const cwd = scratch();
  writeFileSync(
    join(cwd, 'bot.mjs'),
    'export default (p) => { console.log("history?", "history" in p); throw Error("oops"); };',
  );
  const { stdout, stderr, code } = await runCli(['eval', 'bot.mjs', '--no-history'], { cwd });
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/^history\? false\nerror: agent "bot.mjs" threw: oops\nposition: {.*}\n$/);
});

test('eval prints a table and a record, which a second run overwrites only when told to', async () => {
  const cwd = scratch();
  const args = ['eval', 'advice', '--deals', '2', '--record', 'games.msgpack'];
  expect((await runCli(args, { cwd })).stdout).toMatch(/advice +│ +33.3% │ +33.3 to 33.3 │.*│ +6 │/);
  expect(await runCli(args, { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--overwrite'),
  });
  expect(await runCli([...args, '--overwrite'], { cwd })).toMatchObject({ code: 0 });
});

test('replay prints a game whatever follows it, and none past the damage', async () => {
  const path = join(scratch(), 'cut.msgpack');
  writeFileSync(path, Buffer.concat([readFileSync(FIXTURE).subarray(0, 539), Buffer.from('junk')]));
  const { stdout, stderr, code } = await runCli(['replay', path, '--game', '2']);
  expect(code).toBe(0);
  expect(stdout).toContain('Game 2, deal 0, rules tactical');
  // Five passes from seat 0 leave five tokens on the 14 for seat 2, which has paid one of them.
  expect(stdout).toMatch(/^ +6 +14 +5 +2 +9 +take$/m);
  expect(stdout).toMatch(/0: threshold:10 .* 31 │ +wins/);
  expect(stderr).toBe('');
  expect((await runCli(['replay', path, '--game', '3'])).stderr).toContain('damaged at game 3, byte 539');
  expect(await runCli(['replay', FIXTURE, '--game', '4'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('holds 3'),
  });
});

test('tournament says who is better, and prints the matrix', async () => {
  const { stdout } = await runCli(['tournament', 'random', 'advice', '--deals', '50']);
  expect(stdout).toMatch(/│ advice .* yes │/);
  expect(stdout).toContain('nothanks compare random advice');
  expect(stdout).toMatch(/│ random │ +\d\.\d% ±[\d.]+ │ +- │/);
});

test('tournament gives standings without a bot that fails, tells the fresh seed, and exits with 1', async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'good.mjs'), 'export default () => "take";');
  writeFileSync(join(cwd, 'bad.mjs'), 'export default () => { throw Error("\\u202eoops"); };');
  const args = ['tournament', 'good.mjs', 'bad.mjs', 'advice', '--deals', '2', '--record', 'games'];
  const { stdout, stderr, code } = await runCli(args, { cwd });
  expect([code, stderr]).toEqual([1, 'error: disqualified bad.mjs\n']);
  expect(stdout).toMatch(
    /^Disqualified: bad.mjs: threw: \ufffdoops\nposition: {.*advice .*good.*add --seed \d+/s,
  );
  expect(existsSync(join(cwd, 'games'))).toBe(true);
});

test('a large field with long names is shown in 100 columns, without its matrix', async () => {
  const agents = Array.from(
    { length: 30 },
    (_, limit) => `${'long name '.repeat(8)}${limit}=threshold:${limit}`,
  );
  const { stdout, code } = await runCli([
    'tournament',
    ...agents,
    '--against',
    'advice,random',
    '--deals',
    '1',
    '--series',
    '10',
  ]);
  expect(code).toBe(0);
  expect(Math.max(...stdout.split('\n').map(({ length }) => length))).toBe(100);
  expect(stdout).toMatch(/ms a move.*each game of the series.*too wide/s);
});

test('--csv prints only the table, in which names stay text and figures stay numbers', async () => {
  const cwd = scratch();
  const names = ['=1+1.mjs', '@a,"b";c.mjs', '+broken.mjs'].map((name) =>
    process.platform === 'win32' ? name.replaceAll('"', '') : name,
  );
  names.forEach((name, index) => writeFileSync(join(cwd, name), index < 2 ? 'export default () => 1;' : '('));
  writeFileSync(join(cwd, 'rich.json'), '{ "maxCard": 5, "removed": 0, "chips": 50 }');
  const flags = [
    '--against',
    'threshold:99',
    '--deals',
    '2',
    '--rules',
    'rich.json',
    '--series',
    '2',
    '--csv',
  ];
  const { stdout, stderr } = await runCli(['tournament', ...names, ...flags], { cwd });
  const rows = parse<Record<string, string>>(stdout, { columns: true });
  expect(rows.map(({ agent }) => agent)).toEqual(names.map((name) => `'${name}`));
  expect(rows[2].disqualified).toContain('cannot load');
  expect(stderr).toContain('add --seed');
  // Whoever starts takes all of 3 to 5, and nobody spends a chip.
  const figures = { meanScore: '-49', games: '12', game2: String(1 / 3) };
  expect(rows[0]).toMatchObject(figures);
  const evaluated = await runCli(['eval', names[0], ...flags], { cwd });
  expect(parse(evaluated.stdout, { columns: true })).toMatchObject([
    { opponent: 'threshold:99', ...figures },
  ]);
});

test('a mistyped entrant exits with 2, and the old record stays', async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'final'), 'old');
  const args = ['tournament', 'advice', 'typo.mjs', '--record', 'final', '--overwrite'];
  expect(await runCli(args, { cwd })).toMatchObject({ code: 2, stdout: '' });
  expect(readFileSync(join(cwd, 'final'), 'utf8')).toBe('old');
});

test('replay --list gives a line for each game, and the winner of a series by its total', async () => {
  expect((await runCli(['replay', FIXTURE, '--list'])).stdout.split('\n')).toMatchObject({
    length: 4,
    1: '2      threshold:10 31 wins | threshold:5 59 | threshold:10 33  (deal 0)',
  });
  const series = packageFile('test', 'fixtures', 'records-v2.msgpack');
  const lines = (await runCli(['replay', series, '--list'])).stdout.split('\n');
  expect(lines[2]).not.toContain('wins');
  expect(lines[3]).toContain('threshold:10 64 (total 94) wins | threshold:5 40 (total 110) |');
  const { moves } = JSON.parse((await runCli(['replay', series, '--game', '4', '--json'])).stdout);
  expect(moves[0].position).toMatchObject({ earlier: { length: 1 }, totals: [30, 70, 35] });
});

test('analyze counts the totals of a position from a series', async () => {
  const cwd = scratch();
  const { moves } = JSON.parse(
    (await runCli(['replay', packageFile('test', 'fixtures', 'records-v2.msgpack'), '--game', '2', '--json']))
      .stdout,
  );
  writeFileSync(
    join(cwd, 'position.json'),
    JSON.stringify({ ...moves.at(-1).position, totals: [-900, 0, 0] }),
  );
  const { take } = JSON.parse((await runCli(['analyze', 'position.json', '--json'], { cwd })).stdout);
  expect(take.winShares).toEqual([1, 0, 0]);
});

test('exploit --exact prints its figures as JSON, and takes no flag of training', async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'tiny.json'), '{ "maxCard": 5, "removed": 1, "chips": 1 }');
  const args = ['exploit', 'threshold:2', '--exact', '--rules', 'tiny.json', '--json'];
  const rules = { maxCard: 5, removed: 1, chips: 1 };
  expect(JSON.parse((await runCli(args, { cwd })).stdout)).toEqual(
    await exploit({ agent: 'threshold:2', exact: true, rules }),
  );
  expect(await runCli([...args, '--steps', '1M'], { cwd })).toMatchObject({ code: 2, stdout: '' });
});

test('compare passes its flags on, and a quoted comma stays in its command', async () => {
  const mine = `mine=${program('answer(move)')} "a,b"`;
  const flags = [
    '--against',
    `${mine},random`,
    '--table',
    'advice,random',
    '--hidden-chips',
    '--deals',
    '5',
    '--seed',
    '1',
    '--margin',
    '0.5',
  ];
  const { stdout, stderr } = await runCli(['compare', 'threshold:9', 'threshold:10', ...flags, '--json']);
  const against = ['mine=threshold:5', 'random', ['advice', 'random']];
  expect(JSON.parse(stdout), stderr).toEqual(
    await compare({
      agents: ['threshold:9', 'threshold:10'],
      against,
      hiddenChips: true,
      deals: 5,
      margin: 0.5,
    }),
  );
  expect((await runCli(['compare', 'random', 'v2=advice'])).stdout).toMatch(/^random is worse than v2: -\d/m);
});

test('a folder whose name looks like NAME=AGENT is still a folder', async () => {
  const cwd = scratch();
  cpSync(packageFile('models', 'shipped', 'champion-1'), join(cwd, 'gamma=1'), { recursive: true });
  const { stdout } = await runCli(['eval', 'advice', '--against', 'gamma=1+anyrules', '--deals', '1'], {
    cwd,
  });
  expect(stdout).toContain('│ gamma=1+anyrules │');
});
