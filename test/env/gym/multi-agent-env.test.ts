import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MultiAgentEnv } from '../../../env/index.js';
import { packageFile } from '../../../io/package-files.js';
import { ONE_CARD } from './players.js';

test('the reference games replay, move by move, to their scores', () => {
  const lines = readFileSync(packageFile('test', 'fixtures', 'games.jsonl'), 'utf8')
    .trim()
    .split('\n');
  for (const { players, deck, firstPlayer, moves, scores } of lines.map((line) => JSON.parse(line))) {
    const env = new MultiAgentEnv({ players, reward: 'score' });
    env.reset();
    const state = env.save();
    env.restore({ ...state, episode: { ...state.episode, stacked: { deck, firstPlayer } } });
    const steps = [...moves].map((move) => env.step(move === 't' ? 'take' : 'pass'));
    expect(steps.findIndex((step) => step.terminated)).toBe(moves.length - 1);
    expect(steps.at(-1)!.rewards).toEqual(scores.map((score: number) => 0 - score));
  }
});

test('a forced take is shown and masked, and a pass in its place changes nothing', () => {
  const env = new MultiAgentEnv({ rules: ONE_CARD, firstPlayer: 1 });
  expect(env.reset()).toMatchObject({ player: 1, actionMask: [1, 1] });
  const turns = Array.from({ length: 6 }, () => env.step('pass'));
  expect(turns.map((turn) => turn.player)).toEqual([2, 0, 1, 2, 0, 1]);
  expect(turns[5]).toMatchObject({ actionMask: [0, 1], rewards: [0, 0, 0], terminated: false });
  const before = env.save();
  expect(() => env.step('pass')).toThrow('seat 1 has no chips');
  expect(env.save()).toEqual(before);
  expect(env.step('take')).toMatchObject({
    actionMask: [0, 0],
    rewards: [0.5, 0, 0.5],
    terminated: true,
    info: { scores: [0, 4, 0] },
  });
});

test('any seat can be observed, and out of turn it has no moves', () => {
  const env = new MultiAgentEnv({ firstPlayer: 0, observation: 'position', hiddenChips: true });
  env.reset();
  env.step('pass');
  expect(env.observe(0)).toMatchObject({ observation: { chips: [10, null, null] }, actionMask: [0, 0] });
  expect(env.observe(1)).toMatchObject({ observation: { chips: [null, 11, null] }, actionMask: [1, 1] });
  expect(() => env.observe(3)).toThrow('seat is 3, expected a seat from 0 to 2');
});

test('a clone and a restored state have the same future, later games included', () => {
  const env = new MultiAgentEnv({ rules: 'tactical', reward: 'scoreChange' });
  env.reset({ seed: 5 });
  env.step('pass');
  const restored = new MultiAgentEnv({ rules: 'tactical', reward: 'scoreChange' });
  restored.restore(JSON.parse(JSON.stringify(env.save())));
  const [first, ...rest] = [env.clone(), restored, env].map((one) => [one.step(1), one.reset(), one.step(1)]);
  expect(rest).toEqual([first, first]);
});
