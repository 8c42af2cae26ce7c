import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadAgent } from '../../agents/external/load.js';
import { compare } from '../../arena/compare.js';
import { evaluate, evaluateByDeal } from '../../arena/evaluate.js';
import { readRecords } from '../../arena/records/reader.js';
import { tournament } from '../../arena/tournament.js';
import type { Position } from '../../env/position.js';
import { Random } from '../../env/random.js';
import { scratch } from '../cli.js';
import { botFile, thresholdMove } from './bots.js';

const batched = (name: string, act: (position: Position, seed: number) => 'take' | 'pass') => ({
  name,
  actBatch: async (all: readonly Position[], seeds?: readonly number[]) =>
    all.map((one, at) => act(one, seeds![at])),
  close: async () => {},
});

test('nothing that a bot is given lies near the seed, or holds a state that leads back to it', async () => {
  const seed = 123_456_789;
  const given: number[] = [];
  const asker = batched('asker', (position, own) => (given.push(own), thresholdMove(position, 5)));
  const streams = [new Random(seed), new Random(seed, 'deal'), new Random(seed, 'agent')];
  const secrets = new Set(streams.flatMap((random) => Array.from({ length: 500 }, () => random.next())));
  const draws: number[] = [];
  const drawer = {
    name: 'drawer',
    act: (_: Position, random?: { next(): number }) => (draws.push(random!.next()), 'pass' as const),
  };
  await evaluate({ agent: asker, against: [drawer], deals: 2, seed });
  expect(Math.min(given.length, draws.length)).toBeGreaterThan(50);
  expect(given.filter((own) => Math.abs(own - seed) < 10_000)).toEqual([]);
  expect(draws.filter((draw) => secrets.has(draw))).toEqual([]);
});

test('a bot that remembers every game never sees a card before its turn', async () => {
  // By the cards so far, which mark out a deck once there are four: the most that any game has shown.
  const furthest = new Map<string, number>();
  let foreseen = 0;
  const rememberer = batched('rememberer', (position) => {
    const cards = [...position.history!.map(({ card }) => card), position.card];
    const deck = cards.slice(0, 4).join();
    if ((furthest.get(deck) ?? 0) > cards.length) foreseen++;
    furthest.set(deck, Math.max(furthest.get(deck) ?? 0, cards.length));
    return thresholdMove(position, 5);
  });
  await tournament({ agents: [rememberer, 'advice', 'random'], deals: 10 });
  expect([...furthest.values()].filter((cards) => cards === 24)).toHaveLength(10);
  expect(foreseen).toBe(0);
});

test("a bot's coin tosses in a game depend on no other game, and are the same for a file, an object and a batch", async () => {
  const file = botFile('export default (_, random) => (random.next() < 0.2 ? "take" : "pass");', 'plain.mjs');
  const tosser = batched('tosser', (_, seed) => (new Random(seed).next() < 0.2 ? 'take' : 'pass'));
  const play = async (options: object) =>
    (await evaluateByDeal({ agent: file, against: ['threshold:0'], deals: 20, seed: 1, ...options })).at(-1)!;
  const expected = await play({});
  expect(new Set(expected.dealShares).size).toBeGreaterThan(1);
  const longer = await play({ against: ['random', 'threshold:0'], deals: 25 });
  expect(longer.dealShares.slice(0, 20)).toEqual(expected.dealShares);
  for (const agent of [await loadAgent(file), tosser]) expect(await play({ agent })).toEqual(expected);
});

test('matches played side by side are recorded by opponent, deal and seat, and progress only rises', async () => {
  const threshold = batched('threshold:5', (position) => thresholdMove(position, 5));
  const play = async (opponent: typeof threshold | string) => {
    const record = join(scratch(), 'games');
    const progress: number[] = [];
    const against = [opponent, 'advice', [opponent, 'random']];
    const onProgress = (played: number, games: number) => progress.push(played / games);
    // More deals than go side by side at once.
    await evaluate({
      agent: 'random',
      against,
      deals: 340,
      rules: { minCard: 3, maxCard: 8, removed: 2, chips: 3 },
      workers: 1,
      record,
      onProgress,
    });
    expect([progress.at(-1), progress]).toEqual([1, progress.toSorted((a, b) => a - b)]);
    const records = [];
    for await (const game of readRecords(record)) records.push(JSON.stringify(game));
    return records;
  };
  expect(await play(threshold)).toEqual(await play('threshold:5'));
});

test('with no seed given, a bot of your own meets fresh decks, which the seed in the result deals again', async () => {
  const file = botFile('export default ({ tokens }) => (tokens > 3 ? "take" : "pass");');
  const options = { agent: 'advice', against: [['random', `mine=${file}`]], deals: 3 };
  const [first, compared, rated] = await Promise.all([
    evaluate(options),
    compare({ agents: [file, 'advice'], against: ['random'], deals: 1 }),
    tournament({ agents: [file, 'advice'], deals: 1 }),
  ]);
  expect(new Set([1, first.seed, compared.seed, rated.seed]).size).toBe(4);
  expect(Math.max(first.seed, compared.seed, rated.seed)).toBeGreaterThan(2 ** 32);
  expect(await evaluate({ ...options, seed: first.seed })).toEqual(first);
  expect((await evaluate({ agent: 'easy', deals: 1 })).seed).toBe(1);
});
