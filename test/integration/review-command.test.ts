import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { evaluate } from '../../arena/evaluate.js';
import { readRecords } from '../../arena/records/reader.js';
import { runCli, scratch } from '../cli.js';

/** The last card, the 6, joins Ann's 5 and wins. She passes it, and the next player takes it to win. */
const THROWN = `players: Ann, threshold:9, Cy
agents: threshold:9
rules: {"minCard": 5, "maxCard": 30, "removed": 22}
5 Ann 0
7 threshold:9 1
30 Cy 1
6 threshold:9 2
`;

describe('nothanks review', () => {
  it('scores a typed game, and names the move that threw it away', async () => {
    const { code, stdout } = await runCli(['review', '-', '--player', 'ann', '--coach', 'advice'], {
      input: THROWN,
    });
    expect(code).toBe(0);
    expect(stdout).toContain('threshold:9 wins');
    expect(stdout).toContain('Card 4: Ann passed on the 6 with 1 token. That gave up a certain win.');
  });

  it('advises on a card that is still face up', async () => {
    const input = THROWN.replace('6 threshold:9 2', '6 1');
    const { stdout } = await runCli(['review', '-', '--player', '2', '--coach', 'advice'], { input });
    expect(stdout).toContain('Ann to play the 6 with 1 token. Hint: take. Taking it wins the game.');
  });

  it('reviews any game of a typed series, and advises for the total in its last', async () => {
    // The 5 with its six tokens would win Ann this game, but leaves her behind over both.
    const input =
      'players: Ann, Bob, Cy\nrules: {"minCard":5,"maxCard":30,"removed":25,"chips":4}\nseries: 2\n20 Ann 0\ngame 2\nfirst: Ann\n5 6';
    const review = async (...flags: string[]) =>
      JSON.parse((await runCli(['review', '-', '--coach', 'advice', '--json', ...flags], { input })).stdout);
    const [last, first] = await Promise.all([review(), review('--game', '1')]);
    expect(last.series).toEqual({ games: 2, scores: [[16, -4, -4]], totals: [16, -4, -4] });
    expect(last.hint).toMatchObject({ exact: true, take: 0, pass: 0 });
    expect(first).toMatchObject({ over: true, reviews: [{ moves: [{ card: 20 }] }, {}, {}] });
  });

  it('takes a person for a stranger whatever their name, and coaches under any rules', async () => {
    const hints = await Promise.all(
      ['random, champion', 'Bob, Cy', 'random, champion\nagents: random, champion'].map(async (others) => {
        const input = `players: Ann, ${others}\nrules: {"maxCard": 40}\n40 0`;
        const { take, pass, strangers } = JSON.parse(
          (await runCli(['review', '-', '--json'], { input })).stdout,
        ).hint;
        return { take, pass, strangers };
      }),
    );
    expect(hints[0]).toEqual({ ...hints[1], strangers: true });
    expect(hints[2].take).not.toBe(hints[0].take);
  });

  it('reviews every player of a recorded game', async () => {
    const record = join(scratch(), 'games.msgpack');
    await evaluate({
      agent: 'advice',
      against: ['random'],
      rules: { removed: 29 },
      deals: 1,
      workers: 1,
      record,
    });
    const games = [];
    for await (const game of readRecords(record)) games.push(game);
    const { scores, reviews } = JSON.parse(
      (await runCli(['review', record, '--game', '2', '--coach', 'advice', '--json'])).stdout,
    );
    for (const { seat, score } of scores) expect(score).toBe(games[1].scores[seat]);
    expect(reviews.map(({ name }) => name)).toEqual(['random 1', 'advice', 'random 2']);
    expect(reviews.flatMap(({ moves }) => moves)).toHaveLength(games[1].game.moves.length);
  });

  it('reviews a recorded game with its series behind it', async () => {
    const record = join(scratch(), 'games.msgpack');
    const options = { rules: { removed: 29 }, deals: 1, series: 2, totals: true, workers: 1, record };
    await evaluate({ agent: 'advice', against: ['random'], ...options });
    const games = [];
    for await (const game of readRecords(record)) games.push(game);
    const { series, reviews } = JSON.parse(
      (await runCli(['review', record, '--game', '4', '--coach', 'advice', '--json'])).stdout,
    );
    expect(series.scores).toEqual([games[2].scores, games[3].scores]);
    expect(reviews.flatMap(({ moves }) => moves)[0].position.totals).toEqual(games[2].scores);
  });

  it('exits with 2 and the line of an impossible entry', async () => {
    const { code, stdout, stderr } = await runCli(['review', '-'], {
      input: THROWN.replace('30 Cy', '5 Cy'),
    });
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toContain('line 6: the 5 has been taken already, by Ann');
  });
});
