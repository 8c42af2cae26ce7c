import { describe, expect, test } from 'vitest';
import { loadPolicyAgent } from '../../../agents/external/load.js';
import { type Agent, AgentError, Game, InputError, NoThanksEnv } from '../../../env/index.js';
import { cautious, finish, ONE_CARD, passer, taker } from './players.js';
import { agentFrom } from '../../agents/policies.js';

describe('seeding', () => {
  test('a seed deals the game that Game.deal does', () => {
    const env = new NoThanksEnv({ observation: 'position', firstPlayer: 0 });
    const game = Game.deal({ seed: 7, firstPlayer: 0 });
    expect(env.reset({ seed: 7 }).observation).toEqual(game.position());
    while (!game.over) {
      game.play('take');
      expect(env.step('take').observation).toEqual(game.position());
    }
  });

  test('two environments without a seed play different games', () => {
    const [one, two] = [new NoThanksEnv(), new NoThanksEnv()].map((env) => [env.reset(), finish(env)]);
    expect(one).not.toEqual(two);
  });
});

describe('rewards', () => {
  // Everyone passes twice. The learner must then take the 10 with 6 tokens, and scores 4 against 0 and 0.
  const table = { rules: ONE_CARD, firstPlayer: 0, opponents: [passer] };
  const rewardsOf = (env: NoThanksEnv) => (env.reset(), finish(env).map((step) => step.reward));

  test.each([
    ['win', [0, 0]],
    ['score', [0, -4]],
    ['margin', [0, -4]],
    ['scoreChange', [-1, -5]],
  ] as const)('%s pays %j when the forced take ends the game', (reward, expected) => {
    expect(rewardsOf(new NoThanksEnv({ ...table, reward }))).toEqual(expected);
  });

  test.each([
    ['win', 0],
    ['score', 1],
    ['margin', (7 - 2) / 2 + 1],
  ] as const)('%s pays %d for scores of -1, 7 and -2', (reward, expected) => {
    expect(rewardsOf(new NoThanksEnv({ ...table, opponents: [taker], reward }))).toEqual([expected]);
  });

  test("the user's function sees every step", () => {
    const seen: unknown[] = [];
    const env = new NoThanksEnv({ ...table, reward: (context) => seen.push(context) });
    expect(rewardsOf(env)).toEqual([1, 2]);
    expect(seen).toMatchObject([
      { seat: 0, terminated: false, scoreChange: -1, scores: [-1, -1, -1], position: { tokens: 3 } },
      { seat: 0, terminated: true, scoreChange: -5, scores: [4, 0, 0], winShares: [0, 0.5, 0.5] },
    ]);
  });

  test('a reward that is no number is an error', () => {
    expect(() => rewardsOf(new NoThanksEnv({ ...table, reward: () => NaN }))).toThrow('returned NaN');
  });
});

test("a game that ends before the learner's turn still takes one step, with its true reward", () => {
  const env = new NoThanksEnv({ opponents: [taker], firstPlayer: 1, observation: 'position' });
  const { observation, info } = env.reset({ seed: 1 });
  expect([observation.hands[1].length, info]).toEqual([24, {}]);
  expect(env.observationSpace.contains(observation)).toBe(true);
  for (const copy of [env.clone(), env]) {
    const step = copy.step('take');
    expect(step).toMatchObject({ reward: 0.5, terminated: true, truncated: false });
    expect(step.info.winShares).toEqual([0.5, 0, 0.5]);
  }
});

describe('opponents', () => {
  test('fill the other seats in order, repeating', () => {
    const asked: string[] = [];
    const spy = (name: string): Agent => ({ name, act: ({ player }) => (asked.push(name + player), 'pass') });
    const env = new NoThanksEnv({ players: 6, firstPlayer: 1, opponents: [spy('a'), spy('b')] });
    env.reset();
    expect(asked).toEqual(['a1', 'b2', 'a3', 'b4', 'a5']);
  });

  test('play their likeliest move unless there is a temperature', () => {
    const keen = agentFrom('keen', { takeChance: () => 0.6 });
    const taken = (temperature: number) => {
      const env = new NoThanksEnv({
        opponents: [keen],
        temperature,
        firstPlayer: 1,
        observation: 'position',
      });
      return env.reset({ seed: 1 }).observation.hands[1].length;
    };
    expect(taken(0)).toBe(24);
    expect(taken(1)).toBeLessThan(24);
  });

  test('one that fails is named, and the environment needs a reset', () => {
    const env = new NoThanksEnv({
      firstPlayer: 0,
      opponents: [{ name: 'vague', act: () => 'maybe' as never }],
    });
    env.reset();
    expect(() => env.step(0)).toThrow(AgentError);
    expect(() => env.step(0)).toThrow('call reset() first');
    env.reset();
    expect(env.step(1).terminated).toBe(false);
  });
});

describe('state', () => {
  const make = () => new NoThanksEnv({ opponents: [cautious], observation: 'habits', reward: 'scoreChange' });
  const future = (env: NoThanksEnv<'habits'>) => [finish(env), env.reset(), finish(env)];

  test('a clone and a state sent through JSON have the same future, later games included', () => {
    const env = make();
    env.reset({ seed: 3 });
    const { observation } = [0, 0, 1, 0].map((action) => env.step(action))[3];
    const restored = make();
    expect(restored.restore(JSON.parse(JSON.stringify(env.save()))).observation).toEqual(observation);
    const [first, ...rest] = [env.clone(), restored, env].map(future);
    expect(rest).toEqual([first, first]);
  });

  test('a bad state is refused and changes nothing', () => {
    const env = new NoThanksEnv({ firstPlayer: 0 });
    env.reset({ seed: 3 });
    const state = env.save();
    const withMoves = (moves: string) => ({ ...state, episode: { ...state.episode, moves } });
    expect(() => env.restore(withMoves('p'.repeat(40)))).toThrow('cannot pass');
    expect(() => env.restore(withMoves('p'))).toThrow('stop at seat 1');
    expect(() => env.restore({ ...state, terminated: true })).toThrow('do not end the game');
    expect(() => env.restore({ ...state, formatVersion: 3 as never })).toThrow(
      'state.formatVersion is 3, expected',
    );
    expect(() => new NoThanksEnv({ rules: 'short' }).restore(state)).toThrow('expected "3 players, short');
    expect(env.save()).toEqual(state);
  });
});

test('render shows runs, purses and the winners', () => {
  const env = new NoThanksEnv({
    rules: { minCard: 5, maxCard: 7, removed: 0 },
    firstPlayer: 0,
    hiddenChips: true,
  });
  env.reset();
  expect(env.render()).toMatch(
    /^Card [567] with 0 tokens, 2 cards to come\n> seat 0  chips  11  score -11\n/,
  );
  expect(env.render()).toContain('  seat 1  chips   ?  score   ?');
  for (let card = 0; card < 3; card++) env.step('take');
  expect(env.render().split('\n')).toEqual([
    'Game over',
    '  seat 0  chips  11  score  -6  5-7',
    '* seat 1  chips  11  score -11',
    '* seat 2  chips  11  score -11',
  ]);
});

test('a closed environment refuses work, and closes again', () => {
  const env = new NoThanksEnv();
  env.close();
  env.close();
  expect(() => env.reset()).toThrow('cannot reset: the environment is closed');
});

test.each([
  [{ players: 2 }, 'options.players is 2, expected at least 3'],
  [{ hidenChips: true }, 'Did you mean "hiddenChips"?'],
  [
    { reward: 'wins' },
    'options.reward is "wins", expected "win", "score", "margin", "scoreChange" or a function',
  ],
  [{ firstPlayer: 3 }, 'firstPlayer is 3, expected a seat from 0 to 2'],
  [{ opponents: ['advice'] }, 'options.opponents[0] is "advice", expected an agent'],
  [{ opponents: [loadPolicyAgent('advice')] }, 'await loadAgent'],
  [{ opponents: [taker, taker, taker] }, 'has 3 agents, expected at most 2'],
])('the options %j are refused', (options, message) => {
  expect(() => new NoThanksEnv(options as never)).toThrow(InputError);
  expect(() => new NoThanksEnv(options as never)).toThrow(message);
});
