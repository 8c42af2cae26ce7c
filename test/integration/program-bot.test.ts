import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadAgent } from '../../agents/external/load.js';
import { splitCommand } from '../../agents/external/outside.js';
import { loadAgent as loadPortableAgent } from '../../agents/load.js';
import { evaluate, type EvaluateOptions } from '../../arena/evaluate.js';
import { Game } from '../../env/game.js';
import { unpackOpponents } from '../../experiments/queue/job.js';
import { botFile, program, shownPosition } from '../arena/bots.js';
import { scratch } from '../cli.js';
import { POSITION, serve } from '../serve/fixtures.js';

const options = { against: ['random'], deals: 10, seed: 1 };
const resultsOf = async (more: EvaluateOptions) => (await evaluate({ ...options, ...more })).results;

test.each([
  ['python3  bot.py', ['python3', 'bot.py']],
  [`"C:\\Program Files\\bot.exe" --name='a "b"' ""`, ['C:\\Program Files\\bot.exe', '--name=a "b"', '']],
  ['bot $HOME; rm * > x', ['bot', '$HOME;', 'rm', '*', '>', 'x']],
])('the command `%s` is split with no shell', (command, words) => {
  expect(splitCommand(command)).toEqual(words);
});

test('a program plays the same games as the bot it imitates, by its name or loaded', async () => {
  const expected = await resultsOf({ agent: 'threshold:5' });
  const name = program('answer(move)');
  expect(await resultsOf({ agent: name })).toEqual(expected);
  const agent = await loadAgent(name);
  expect(await resultsOf({ agent })).toEqual(expected);
  await agent.close();
  expect(() => agent.act(Game.deal().position())).toThrow('has been closed');
});

test('a loaded program is shown no card ahead of its turn', async () => {
  const agent = await loadAgent(
    program('const at = position.history.length; answer(at < state.seen ? "seen" : move); state.seen = at'),
  );
  expect((await resultsOf({ agent }))[0].games).toBe(30);
  await agent.close();
});

test('a program may answer as Windows or a JSON library would', async () => {
  const agent = program(
    'answer([` ${move}\\r`, JSON.stringify(move), +(move === "take")][position.tokens % 3])',
  );
  expect(await resultsOf({ agent })).toEqual(await resultsOf({ agent: 'threshold:5' }));
});

test('requests do not wait for answers', async () => {
  // It answers nothing until it holds the first position of ten games.
  const agent = program(
    'if (++state.seen > 10) answer(move); else if (state.held.push(move) === 10) state.held.forEach(answer)',
  );
  expect((await resultsOf({ agent }))[0].games).toBe(30);
});

test.each([
  ['for (;;);', 'timed out after 0.5 s\n', 0.5],
  ['process.exit(0);', 'exited with code 0', 10],
  ['answer("thinking");', 'answered "thinking", expected "pass" or "take"', 10],
  ['for (;;) writeSync(1, "x".repeat(4096));', 'wrote a line longer than the limit', 10],
])(
  'a program that does `%s` ends the match with its name and the position',
  async (fault, problem, timeout) => {
    const agent = `v2=${program(`if (position.tokens === 4) { ${fault} } answer("pass")`)}`;
    const error = await evaluate({ agent, against: ['threshold:0'], deals: 3, timeout }).catch(
      (thrown) => thrown,
    );
    expect(error.name).toBe('AgentError');
    expect(error.message).toContain(`agent "v2" ${problem}`);
    expect(shownPosition(error).tokens).toBe(4);
  },
);

test('a program that answers twice is found out', async () => {
  await expect(evaluate({ ...options, agent: program('answer("take\\ntake")') })).rejects.toThrow(
    'when no answer was due',
  );
});

test('asked a move at a time, a program is started again after a failure, and is not asked without chips', async () => {
  const agent = await loadAgent(program('if (position.card === 3) process.exit(7); answer("pass")'));
  const position = { card: 30, tokens: 0, player: 0, hands: [[], [4], []], chips: [11, 22, 0] };
  expect(agent.act({ ...position, card: 3, player: 2 })).toBe('take');
  expect(() => agent.act({ ...position, card: 3 })).toThrow('exited with code 7');
  expect(agent.act(position)).toBe('pass');
  await agent.close();
});

test('a program gets a seed that is not that of the deals, and time to finish once its input ends', async () => {
  const path = join(scratch(), 'seed');
  const save = `process.on('exit', () => writeFileSync(${JSON.stringify(path)}, process.env.NOTHANKS_BOT_SEED))`;
  await resultsOf({ agent: program(`state.saving ??= ${save}; answer(move)`), seed: 5 });
  expect(readFileSync(path, 'utf8')).toMatch(/^\d{5,}$/);
});

test.each([
  ['exec:', 'needs a command'],
  ['exec:bot "open', 'has a quote that is never closed'],
  [
    'exec:no-such-program --fast',
    'cannot start "no-such-program --fast": there is no program "no-such-program"',
  ],
])('%s is refused', async (agent, message) => {
  const refusal = { name: 'InputError', message: expect.stringContaining(message) };
  await expect(evaluate({ agent })).rejects.toMatchObject(refusal);
  await expect(loadAgent(agent)).rejects.toMatchObject(refusal);
});

test.skipIf(process.platform === 'win32').each([
  ['#!/bin/sh\r', 'its #! line ends in CRLF'],
  ['#!/usr/bin/env sh\r', 'its #! line ends in CRLF'],
  ['#! /no/such/python -u', 'its #! line names "/no/such/python", which is not installed'],
  ['#!/usr/bin/env no-such-python', 'its #! line names "no-such-python", which is not installed'],
  ['#!/usr/bin/env sh', /exited with code 127\n/],
])('a script that starts with %j fails with its cause, by its path and on the PATH', async (line, cause) => {
  const folder = scratch();
  writeFileSync(join(folder, 'my-bot'), `${line}\nexit 127\n`, { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const agent of [`exec:"${folder}/my-bot"`, 'exec:my-bot'])
    await expect(resultsOf({ agent })).rejects.toThrow(cause);
});

test('no command is taken from a request, a job of the queue, or the loader that pages use', async () => {
  const mark = join(scratch(), 'ran');
  const script = botFile(`require('node:fs').writeFileSync(${JSON.stringify(mark)}, '')`, 'mark.cjs');
  const command = `exec:"${process.execPath}" "${script}"`;
  const { post } = await serve();
  const evaluation = { checksums: {}, players: 3, rules: 'standard' as const, deals: 2, seed: 1 };
  for (const agent of [command, `v2=${command}`, `${command} +search`]) {
    for (const route of ['/v1/act', '/v1/analyze'])
      expect((await post(route, { position: POSITION, agent })).status).toBeOneOf([404, 422]);
    const job = {
      formatVersion: 1 as const,
      run: [],
      evaluation: { ...evaluation, against: [agent] },
      models: [null],
    };
    await expect(unpackOpponents(job, scratch())).rejects.toThrow('cannot go through a queue');
    await expect(loadPortableAgent(agent)).rejects.toThrow('unknown agent');
  }
  expect(existsSync(mark)).toBe(false);
  await expect(evaluate({ agent: command })).rejects.toThrow('exited with code 0');
  expect(existsSync(mark)).toBe(true);
});
