import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadAgent } from '../../agents/external/load.js';
import { evaluate, evaluateByDeal } from '../../arena/evaluate.js';
import type { AgentChoice } from '../../arena/entrants.js';
import { readRecords } from '../../arena/records/reader.js';
import { Game } from '../../env/game.js';
import { scratch } from '../cli.js';
import type { Position } from '../../env/position.js';
import { passer, shownPosition, taker, thresholdMove } from './bots.js';
import { agentFrom } from '../agents/policies.js';

const oneCard = (card: number) => ({ minCard: card, maxCard: card, removed: 0, chips: 2 });

test('a game worked by hand: the seats rotate, and a tie shares the win', async () => {
  // Only the 9 is played. The taker scores 9 − 2 less 0, 1 or 2 tokens. With it in seat 0, the passers tie on −2,
  // in seat 1 they score −1 and −2, and in seat 2 they tie on −1.
  const options = { rules: oneCard(9), deals: 4 };
  const [lone] = (await evaluate({ ...options, agent: taker, against: [passer] })).results;
  expect(lone).toMatchObject({ opponent: 'passer', games: 12, winShare: 0, meanScore: 6 });
  const [pair] = (await evaluate({ ...options, agent: passer, against: [taker], outnumber: true })).results;
  expect(pair).toMatchObject({ games: 12, winShare: expect.closeTo(0.5, 12), meanScore: -1.5 });
  expect(pair.interval[0]).toBeLessThan(0.25);
  expect(pair.interval[1]).toBe(0.5);
});

test.each([3, 4, 5, 6, 7])(
  'an agent gets exactly an equal share among %i copies of itself',
  async (players) => {
    const [{ result, dealShares }] = await evaluateByDeal({
      agent: 'advice',
      against: ['advice'],
      players,
      deals: 20,
    });
    expect([...dealShares]).toEqual(Array(20).fill(expect.closeTo(1 / players, 12)));
    expect(result.games).toBe(20 * players);
  },
);

test('win shares agree with those of an independent engine', async () => {
  // Its figures are from 20,000 deals, and good to 0.4 points.
  const { results } = await evaluate({
    agent: 'threshold:5',
    against: ['threshold:0', 'threshold:10'],
    deals: 2000,
    workers: 1,
  });
  [0.892, 0.211].forEach((share, index) => {
    expect(Math.abs(results[index].winShare - share)).toBeLessThan(0.02);
  });
});

test('the interval is taken over deals, not over games', async () => {
  const [{ result, dealShares }] = await evaluateByDeal({
    agent: 'threshold:10',
    against: ['threshold:5'],
    deals: 2000,
  });
  const mean = dealShares.reduce((sum, share) => sum + share) / 2000;
  const variance = dealShares.reduce((sum, share) => sum + (share - mean) ** 2, 0) / 1999;
  expect(result.winShare).toBeCloseTo(mean, 12);
  expect((result.interval[1] - result.interval[0]) / 2).toBeCloseTo(1.96 * Math.sqrt(variance / 2000), 3);
});

test('a name, a loaded agent, an object and a batched object play the same games', async () => {
  const act = (position: Position) => thresholdMove(position, 7);
  const agents = [
    await loadAgent('threshold:7'),
    { name: 'plain', act },
    {
      name: 'batched',
      actBatch: async (all: readonly Position[]) => all.map(act),
      close: () => Promise.reject(new Error('not yours')),
    },
  ];
  const options = { against: ['random', 'advice'], deals: 20, players: 4, rules: 'tactical' as const };
  const expected = await evaluate({ ...options, agent: 'threshold:7' });
  for (const agent of agents)
    expect((await evaluate({ ...options, agent })).results).toEqual(expected.results);
});

test('a deal depends on the seed, and not on the other deals or opponents', async () => {
  const shares = async (options: object) =>
    (await evaluateByDeal({ agent: 'random', against: ['random'], deals: 30, ...options })).at(-1)!
      .dealShares;
  expect((await shares({ deals: 50, against: ['advice', 'random'] })).slice(0, 30)).toEqual(await shares({}));
  expect(await shares({ seed: 2 })).not.toEqual(await shares({}));
});

test('the history is kept from the agent alone, and no position holds more than a player can see', async () => {
  const spy = (name: string) => {
    const keys = new Set<string>();
    const act = (position: Position) => (keys.add(Object.keys(position).join()), thresholdMove(position, 5));
    return { name, keys, act };
  };
  const [agent, opponent] = [spy('agent'), spy('opponent')];
  await evaluate({ agent, against: [opponent], deals: 2, history: false });
  expect([...agent.keys]).toEqual(['card,tokens,player,hands,chips']);
  expect([...opponent.keys]).toEqual(['card,tokens,player,hands,chips,history']);
});

test('with hidden chips no seat sees more than its own, and a built-in agent plays as if given that position', async () => {
  const seen = new Set<string>();
  const champion = await loadAgent('champion-1');
  const act = (position: Position) => {
    const { chips, player, history } = position;
    seen.add(`${chips.filter((purse) => purse !== null).length} ${typeof chips[player]} ${typeof history}`);
    return champion.act(position);
  };
  const batched = {
    name: 'batched',
    actBatch: async (all: readonly Position[]) => all.map(act),
    close: async () => {},
  };
  const play = async (agent: AgentChoice, opponent: AgentChoice, hiddenChips = true) =>
    (await evaluate({ agent, against: [['advice', opponent, 'threshold:9']], deals: 8, hiddenChips }))
      .results[0].meanScore;
  const expected = await play('champion-1', 'champion-1');
  expect(await play({ name: 'object', act }, batched)).toBe(expected);
  expect([...seen]).toEqual(['1 number undefined']);
  expect(await play('champion-1', 'champion-1', false)).not.toBe(expected);
});

test('a table seats its opponents in order after the agent, under the names they were given', async () => {
  const record = join(scratch(), 'games');
  const against = [['next=advice', 'random', 'last=threshold:5']];
  const { results } = await evaluate({ agent: 'me=threshold:9', against, deals: 1, record });
  expect(results).toMatchObject([{ opponent: 'next, random, last', games: 4 }]);
  const seatings = [];
  for await (const { agents } of readRecords(record)) seatings.push(agents.join(' '));
  expect(seatings).toEqual([
    'me next random last',
    'last me next random',
    'random last me next',
    'next random last me',
  ]);
});

test('a temperature makes the games of a mirror match differ from seat to seat', async () => {
  const distinctGames = async (temperature: number) => {
    const record = join(scratch(), 'games');
    await evaluate({ agent: 'champion-1', against: ['champion-1'], deals: 2, temperature, record });
    const games = new Set();
    for await (const { game } of readRecords(record)) games.add(game.moves);
    return games.size;
  };
  expect([await distinctGames(0), await distinctGames(3)]).toEqual([2, 6]);
});

test('a warning about the rules is given once, before the games', async () => {
  const warnings: string[] = [];
  const agent = agentFrom('novice', { takeChance: () => 1, checkRules: () => ['new to these rules'] });
  await evaluate({ agent, against: ['random', agent], deals: 1, onWarning: (text) => warnings.push(text) });
  expect(warnings).toEqual(['new to these rules']);
  expect(agent.decide(Game.deal().position()).warnings).toEqual(warnings);
});

test('an object that throws or answers wrongly ends the match with its name and the position', async () => {
  const failing = (methods: object) =>
    evaluate({ agent: 'advice', against: [{ name: 'mine', ...methods } as never], deals: 2 }).catch(
      (error) => error,
    );
  const error = await failing({ act: (position: Position) => (position.tokens === 2 ? 'fold' : 'pass') });
  expect(error.message).toContain('agent "mine" answered "fold"');
  expect(shownPosition(error).tokens).toBe(2);
  expect((await failing({ actBatch: async () => [] })).message).toContain('"mine" answered a list of 0');
  expect((await failing({ actBatch: () => Promise.reject(new Error('oops')) })).message).toMatch(
    /"mine" threw.*oops/,
  );
});

test("every agent's rules are checked before any game is played", async () => {
  let moves = 0;
  const agent = agentFrom('counter', { takeChance: () => ++moves % 2 });
  const checkRules = () => {
    throw new Error('not this table');
  };
  const picky = agentFrom('picky', { takeChance: () => 1, checkRules });
  await expect(evaluate({ agent, against: ['random', picky] })).rejects.toThrow('not this table');
  expect(moves).toBe(0);
});

test.each([
  [{ deals: 0 }, 'options.deals is 0, expected at least 1'],
  [{ deals: 1e9 }, 'expected at most 10000000'],
  [{ players: 8 }, 'options.players is 8'],
  [{ workers: 0 }, 'options.workers is 0'],
  [{ timeout: 0 }, 'options.timeout is 0'],
  [{ against: [] }, 'options.against is a list of 0'],
  [{ against: ['advise'] }, 'Did you mean "advice"?'],
  [{ agent: {} }, "options.agent is an object, expected an agent's name"],
  [{ against: [['advice', 'random']], players: 4 }, 'has 2 opponents, expected 3 for 4 players'],
  [{ against: [['advice', 'random']], outnumber: true }, 'outnumber leaves room for one opponent'],
  [{ against: ['v=advice', 'v=random'] }, 'agent "v" is entered twice'],
  [{ against: ['advice+anyrules'] }, 'needs a model before "+anyrules"'],
  [{ temperature: -1 }, 'options.temperature is -1'],
  [{ deal: 5 }, 'Did you mean "deals"?'],
])('%j is refused', async (options, message) => {
  await expect(evaluate({ agent: 'random', ...options } as never)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
});
