import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unpackMultiple } from 'msgpackr';
import { expect, test } from 'vitest';
import { compare } from '../../arena/compare.js';
import { evaluate, evaluateByDeal, type EvaluateOptions } from '../../arena/evaluate.js';
import { type GameRecord, movesOf } from '../../arena/records/format.js';
import { findRecord, readRecords } from '../../arena/records/reader.js';
import { tournament } from '../../arena/tournament.js';
import type { Position } from '../../env/position.js';
import { readPosition } from '../../env/read-position.js';
import { pack } from '../../io/msgpack.js';
import { packageFile } from '../../io/package-files.js';
import { scratch } from '../cli.js';
import { botFile, program, thresholdMove } from './bots.js';

async function recorded(options: Partial<EvaluateOptions>) {
  const record = join(scratch(), 'games');
  const defaults = { agent: 'threshold:5', against: ['threshold:9'], deals: 4, series: 3, seed: 2 };
  const evaluation = await evaluate({ ...defaults, ...options, record });
  const games: GameRecord[] = [];
  for await (const game of readRecords(record)) games.push(game);
  return { evaluation, games, record };
}

function watcher(name = 'threshold:5') {
  const seen: Position[] = [];
  const act = (position: Position) => (seen.push(position), thresholdMove(position, 5));
  return { name, act, seen };
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
const shareOf = (scores: number[], seat: number) =>
  scores[seat] > Math.min(...scores) ? 0 : 1 / scores.filter((score) => score === scores[seat]).length;
const ownSeat = ({ agents }: GameRecord) => agents.indexOf('threshold:5');

test('a deal is several decks, played from every seat with the first player moving round', async () => {
  const { games, evaluation } = await recorded({ series: 4, deals: 2 });
  expect([games.length, evaluation.results[0].games]).toEqual([24, 24]);
  expect(new Set(games.map(({ game }) => game.deck.join())).size).toBe(8);
  games.forEach((record, index) => {
    const [deal, number, game] = [Math.floor(index / 12), Math.floor(index / 4), index % 4];
    expect(record).toMatchObject({ deal, series: { number, game, games: 4, totals: false } });
    expect([ownSeat(record), record.game.firstPlayer]).toEqual([number % 3, game % 3]);
    expect(record.game.deck).toEqual(games[12 * deal + game].game.deck);
  });
});

test('byGame is the win share in each game, of which the first is the single game of the same deal', async () => {
  const against = ['styles', 'random'];
  const { games, evaluation } = await recorded({ against, deals: 20 });
  const shares = games.map((record) => shareOf(record.scores, ownSeat(record)));
  const byGame = [0, 1, 2].map((game) => mean(shares.filter((_, index) => index % 3 === game)));
  expect(evaluation.mean.byGame).toEqual(byGame.map((share) => expect.closeTo(share, 9)));
  expect(evaluation.mean.winShare).toBeCloseTo(mean(shares), 9);
  const single = await evaluate({ agent: 'threshold:5', against, deals: 20, seed: 2 });
  expect(evaluation.results.map((result) => result.byGame![0])).toEqual(
    single.results.map(({ winShare }) => expect.closeTo(winShare, 9)),
  );
  expect(single.mean).not.toHaveProperty('byGame');
});

test('with totals, a win share is of the series and a score is still of a game', async () => {
  const { games, evaluation } = await recorded({ totals: true, deals: 20 });
  const shares = games.flatMap((first, index) => {
    if (index % 3 > 0) return [];
    const sums = [0, 1, 2].map((seat) =>
      [0, 1, 2].reduce((sum, on) => sum + games[index + on].scores[seat], 0),
    );
    return shareOf(sums, ownSeat(first));
  });
  expect(evaluation.results).toEqual([
    {
      opponent: 'threshold:9',
      games: 180,
      winShare: expect.closeTo(mean(shares), 9),
      interval: expect.any(Array),
      meanScore: expect.closeTo(mean(games.map((record) => record.scores[ownSeat(record)])), 9),
    },
  ]);
  await expect(evaluate({ agent: 'advice', totals: true })).rejects.toThrow('--series');
  await expect(evaluate({ agent: 'advice', series: 11 })).rejects.toThrow('at most 10');
});

test('an interval is over whole series', async () => {
  const [{ dealShares }] = await evaluateByDeal({
    agent: 'advice',
    against: ['styles'],
    deals: 7,
    series: 5,
  });
  expect(dealShares).toHaveLength(7);
});

test('a record gives the positions that the agent was shown, with totals in the last game only', async () => {
  const agent = watcher();
  const { games, record } = await recorded({ agent, totals: true, deals: 1 });
  const choices = games.flatMap((game) =>
    movesOf(game)
      .map(({ position }) => position)
      .filter(({ player, chips }) => player === ownSeat(game) && chips[player] > 0),
  );
  expect(choices).toEqual(agent.seen);
  const [first, second, third] = games.map((game) => readPosition(movesOf(game)[0].position).table);
  expect([first.earlier, first.totals, second.totals]).toEqual([[], undefined, undefined]);
  expect(third.earlier.map((history) => history.map(({ card }) => card))).toEqual(
    games.slice(0, 2).map(({ game }) => game.deck),
  );
  expect(third.totals).toEqual(games[0].scores.map((score, seat) => score + games[1].scores[seat]));
  for (const [index, game] of games.entries()) expect(await findRecord(record, index + 1)).toEqual(game);
});

test.each([{ hiddenChips: true }, { history: false }])('%j hides the earlier games too', async (options) => {
  const [agent, rival] = [watcher(), watcher('rival')];
  await evaluate({ agent, against: [rival], deals: 1, series: 2, totals: true, ...options });
  expect(agent.seen.filter((position) => position.earlier ?? position.history)).toEqual([]);
  expect(agent.seen.at(-1)!.totals).toHaveLength(3);
  expect(rival.seen.some(({ earlier }) => earlier)).toBe(!options.hiddenChips);
});

test('no bot sees a card before its turn, in any game of a series', async () => {
  let [furthest, foreseen] = [0, 0];
  const actBatch = async (positions: readonly Position[]) =>
    positions.map((position) => {
      const cards = 24 * (position.earlier?.length ?? 0) + position.history!.length;
      if (cards < furthest) foreseen++;
      furthest = Math.max(furthest, cards);
      return thresholdMove(position, 5);
    });
  const agents = ['one', 'two'].map((name) => ({ name, actBatch, close: async () => {} }));
  await tournament({ agents: [...agents, 'advice'], deals: 2, series: 3 });
  expect([furthest, foreseen]).toEqual([71, 0]);
});

test.each([{}, { hiddenChips: true }, { history: false, players: 5, rules: 'tactical' as const }])(
  'a file and a program are shown what an object is, under %j',
  async (terms) => {
    // Any change in a position changes half of these moves.
    const source = `(position) => {
      const sum = [...JSON.stringify(position)].reduce((hash, letter) => (31 * hash + letter.charCodeAt(0)) % 9973, 0);
      return sum % 5 === 0 ? 'take' : 'pass';
    }`;
    const file = botFile(`export default ${source};`, 'plain.mjs');
    const object = { name: 'bot', act: (await import(file)).default };
    const spoiler = botFile(
      `export default (p) => { const move = (${source})(p); p.earlier?.[0].pop(); p.rules?.excluded.pop(); return move; };`,
    );
    const options = { ...terms, totals: true, deals: 2 };
    const { games } = await recorded({ ...options, agent: object });
    for (const agent of [spoiler, program(`answer((${source})(position))`)])
      expect((await recorded({ ...options, agent: `bot=${agent}` })).games).toEqual(games);
  },
);

test('compare and tournament count every game of a series, and threads change nothing', async () => {
  const options = { deals: 5, series: 4, against: ['styles'] };
  const { games, results } = await compare({ ...options, agents: ['advice', 'random'] });
  const { mean: own } = await evaluate({ ...options, agent: 'advice' });
  expect([games, results[0].winShares[0]]).toEqual([120, own.winShare]);
  const { ratings } = await tournament({ agents: ['advice', 'random'], deals: 5, series: 4 });
  expect(ratings[0]).toMatchObject({ games: 60, byGame: { length: 4 } });
});

test('a file of version 2 opens', async () => {
  const record = await findRecord(packageFile('test', 'fixtures', 'records-v2.msgpack'), 2);
  expect(record).toMatchObject({
    series: { number: 0, game: 1, games: 2, totals: true },
    totals: [40, 58, 45],
  });
});

test('seeking checks only the series that it finds, and a game that lost its series is refused', async () => {
  const { games, record } = await recorded({ deals: 1 });
  const values = unpackMultiple(readFileSync(record));
  values[2].scores[0]++;
  values[7] = values[1];
  writeFileSync(record, Buffer.concat(values.map(pack)));
  expect(await findRecord(record, 6)).toEqual(games[5]);
  await expect(findRecord(record, 3)).rejects.toThrow('do not lead to its scores');
  await expect(findRecord(record, 8)).rejects.toThrow('does not follow the earlier games');
});
