import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLI, runCli, scratch } from '../cli.js';

const PASSERS = ['--opponents', 'threshold:-99', '--coach', 'advice'];

function file(name: string, text: string) {
  const path = join(scratch(), name);
  writeFileSync(path, text);
  return path;
}

/** One card, the 20, and one chip each. With seed 5 the person starts. */
const oneCard = () => [
  '--seed',
  '5',
  '--rules',
  file('rules.json', '{"minCard":20,"maxCard":20,"removed":0,"chips":1}'),
];

describe('nothanks play', () => {
  it('plays a whole game from a pipe, and works out the scores', async () => {
    const { code, stdout } = await runCli(
      ['play', '--opponents', 'threshold:-99', '--coach', 'threshold:5', '--seed', '5'],
      { input: 'T\r\n'.repeat(24) },
    );
    expect(code).toBe(0);
    const cards = [...stdout.matchAll(/You took (\d+)/g)].map(([, card]) => Number(card));
    const points = cards.filter((card) => !cards.includes(card - 1)).reduce((sum, card) => sum + card);
    expect(new Set(cards).size).toBe(24);
    expect(stdout).toMatch(new RegExp(`You .* − 11 chips │ +${points - 11} │`));
    expect(stdout).toContain('threshold:-99 1 and threshold:-99 2 share the win');
    expect(stdout).toMatch(/Your chance of winning: \S+ [▁-█]{25} 0%/);
  });

  it('gives hints, shows chips on request, and asks again after a slip', async () => {
    const { code, stdout } = await runCli(['play', ...PASSERS, ...oneCard()], {
      input: 'tkae\n\nchips\np\nh\np\nt\n',
    });
    expect(code).toBe(0);
    const [hidden, shown] = stdout.split('? chips\n');
    expect(hidden).toMatch(/threshold:-99 1 +\? chips/);
    expect(hidden).toContain('"tkae" is not a command. Did you mean "take"?');
    expect(shown).toMatch(/threshold:-99 1 +1 chip/);
    expect(shown).toContain('You must take. Win chance: <1%.');
    expect(shown).toContain('You have no chips, so you must take.');
    expect(shown).toContain('20 − 3 chips');
  });

  it('offers another game, which the next player starts, and adds up the scores', async () => {
    const { code, stdout } = await runCli(['play', ...PASSERS, ...oneCard()], { input: 't\nyes\nt\nt\n' });
    expect(code).toBe(0);
    expect(stdout).toMatch(/Game 2\. .*\nthreshold:-99 1 passed/);
    expect(stdout).toMatch(/total │ +36 │ +−1 │ +−1 │/);
    expect(stdout).not.toContain('Game 3');
  });

  it('plays a set series for the total, and shows a bot the earlier games', async () => {
    const bot = file(
      'late.mjs',
      'export default ({ earlier, totals }) => (earlier?.length && totals ? "take" : "pass");',
    );
    const flags = ['--opponents', bot, '--coach', 'advice', '--series', '2', ...oneCard()];
    const { stdout } = await runCli(['play', ...flags], { input: 't\n' });
    expect(stdout).toContain('Game 2 of 2. Opponents, hints and the review play for the total');
    expect(stdout).toContain('late.mjs 2 wins the series');
    expect(stdout).toMatch(/total │ +18 │ +18 │ +−2 │/);
    expect(stdout).not.toContain('Another game');
  });

  it('ends at the end of the input, with the seed that deals the same cards again', async () => {
    const input = 't\nt\nt\n';
    const first = await runCli(['play', ...PASSERS, '--players', '7'], { input });
    const [, seed] = /add --seed (\d+)/.exec(first.stdout)!;
    expect(first).toMatchObject({ code: 0, stderr: '' });
    expect(first.stdout).toContain('threshold:-99 6');
    expect(await runCli(['play', ...PASSERS, '--players', '7', '--seed', seed], { input })).toEqual(first);
  });

  it.skipIf(process.platform === 'win32')('ends on Ctrl-C while its input is still open', async () => {
    const child = spawn(process.execPath, [CLI, 'play', ...PASSERS]);
    let stdout = '';
    child.stdout.on('data', (text) => {
      if ((stdout += text).endsWith('[q]uit? ')) child.kill('SIGINT');
    });
    expect(await once(child, 'close')).toEqual([0, null]);
    expect(stdout).toContain('You left the game.');
  });

  it("seats the user's own bot", async () => {
    const bot = file('eager.mjs', 'export default () => "take";');
    const { code, stdout } = await runCli(['play', '--opponents', bot, '--coach', 'advice', ...oneCard()], {
      input: 'p\n',
    });
    expect(code).toBe(0);
    expect(stdout).toContain('eager.mjs 1 took 20 with 1 token.');
  });

  it.each([
    [['--opponents', 'advise'], 'Did you mean "advice"?'],
    [['--players', '8'], 'players is 8, expected at most 7'],
    [
      ['--players', '3', '--opponents', 'advice,advice,advice'],
      '3 opponents are named, but 3 players leave room for 2',
    ],
  ])('refuses %j before it deals', async (flags, cause) => {
    const { code, stdout, stderr } = await runCli(['play', ...flags]);
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toContain(cause);
  });
});
