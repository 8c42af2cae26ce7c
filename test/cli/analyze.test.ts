import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { packageFile } from '../../io/package-files.js';
import { runCli } from '../cli.js';

const opening = packageFile('examples', 'position.json');
const endgame = packageFile('examples', 'endgame.json');

describe('nothanks analyze', () => {
  it('prints the move and a row for each seat', async () => {
    const { code, stdout } = await runCli(['analyze', endgame, '--agent', 'advice']);
    expect(code).toBe(0);
    expect(stdout).toContain('Seat 0 should take the 17 with 1 token on it.');
    expect(stdout).toMatch(/0 \(to move\)\W+50\.0%\W+0\.0%\W+28\.0\W/);
    expect(stdout).toContain('The figures are exact.');
  });

  it('reads standard input, and prints JSON for the objective score', async () => {
    const args = ['analyze', '-', '--agent', 'advice', '--exact', '--objective', 'score', '--json'];
    const { stdout } = await runCli(args, { input: readFileSync(endgame) });
    expect(JSON.parse(stdout)).toMatchObject({
      action: 'pass',
      exact: true,
      take: { scores: [28, 28, 72] },
      pass: { scores: [24, 30, 74] },
    });
  });

  it('prints no sampled chance as certain, and one chance for a close call', async () => {
    const printed = async (tokens: number, agent: string) => {
      const input = JSON.stringify({
        card: 26,
        tokens,
        player: 0,
        hands: [[], [], []],
        chips: [11, 11, 11].map((chips) => chips - tokens / 3),
      });
      return (await runCli(['analyze', '-', '--agent', agent], { input })).stdout;
    };
    const [lopsided, close] = await Promise.all([printed(0, 'threshold:99'), printed(6, 'champion-1')]);
    expect(lopsided).toMatch(/0 \(to move\)\W+<1%.*assume strong players/s);
    expect(lopsided).not.toMatch(/\b(100|0)\.0%/);
    expect(close).toMatch(/^Too close to call.*win, either way │ score/s);
  });

  it('exits with 2 and the cause when it is too early for exact play', async () => {
    expect(await runCli(['analyze', opening, '--agent', 'advice', '--exact'])).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(/^error: too early for exact play: 22 cards are left.*\n$/),
    });
  });
});
