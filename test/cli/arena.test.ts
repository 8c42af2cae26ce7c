import { expect, test } from 'vitest';
import { evaluate } from '../../arena/evaluate.js';
import { runCli } from '../cli.js';

test('eval passes its flags on, and prints the fixed fields as JSON', async () => {
  const flags = '--against advice,random --players 4 --rules short --deals 9 --seed 3 --outnumber --json';
  const { stdout, code } = await runCli(['eval', 'threshold:5', ...flags.split(' ')]);
  const options = { players: 4, rules: 'short' as const, deals: 9, seed: 3, outnumber: true };
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toEqual(
    await evaluate({ ...options, agent: 'threshold:5', against: ['advice', 'random'] }),
  );
  expect(Object.keys(JSON.parse(stdout).results[0])).toEqual([
    'opponent',
    'games',
    'winShare',
    'interval',
    'meanScore',
  ]);
});

test.each([[['replay', '\x1b]0;title\x07']], [['eval', 'advice', '--\x1b[31m']]])(
  'escape codes in the arguments %j do not reach the terminal',
  async (args) => {
    const { code, stderr } = await runCli(args);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^error: /)]);
    expect(stderr).not.toMatch(/[^\P{Cc}\n]/u);
  },
);
