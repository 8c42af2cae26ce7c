import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { evaluate } from '../../arena/evaluate.js';
import { readRecords, TruncatedRecordsError } from '../../arena/records/reader.js';
import { pack } from '../../io/msgpack.js';
import { packageFile } from '../../io/package-files.js';
import { scratch } from '../cli.js';

// This file must open for good. Its contents, and the offsets at which its values end, are as Python's msgpack reads them.
const FIXTURE = packageFile('test', 'fixtures', 'records-v1.msgpack');
const [HEADER_END, ...GAME_ENDS] = [38, 288, 539, 797];
const fixture = readFileSync(FIXTURE);
const folder = scratch();

async function read(path: string) {
  const records = [];
  try {
    for await (const record of readRecords(path)) records.push(record);
    return { records };
  } catch (error) {
    return { records, error: error as Error };
  }
}

function readBytes(...parts: (Uint8Array | string)[]) {
  const path = join(folder, 'games.msgpack');
  writeFileSync(path, Buffer.concat(parts.map((part) => Buffer.from(part))));
  return read(path);
}

const fragile = { name: 'fragile', act: () => undefined as never };

test('a file of version 1 opens', async () => {
  const { records, error } = await read(FIXTURE);
  expect(error).toBeUndefined();
  expect(records.map(({ scores }) => scores)).toEqual([
    [73, 34, 16],
    [31, 59, 33],
    [54, 29, 52],
  ]);
  expect(records[1]).toMatchObject({
    deal: 0,
    agents: ['threshold:10', 'threshold:5', 'threshold:10'],
    game: { players: 3, firstPlayer: 0, rules: { removed: 6, chips: 10, excluded: [10, 20, 30] } },
  });
});

test('a record holds every deal from every seat, and adds up to the result', async () => {
  const record = join(scratch(), 'all.msgpack');
  const { results } = await evaluate({
    agent: 'threshold:9',
    against: ['advice'],
    players: 4,
    deals: 150,
    record,
  });
  const { records, error } = await read(record);
  expect(error).toBeUndefined();
  expect(records).toHaveLength(600);
  let [shares, points] = [0, 0];
  records.forEach(({ deal, agents, scores, game }, index) => {
    const seat = index % 4;
    expect([deal, agents.indexOf('threshold:9'), game.deck]).toEqual([
      index >> 2,
      seat,
      records[index - seat].game.deck,
    ]);
    const best = Math.min(...scores);
    if (scores[seat] === best) shares += 1 / scores.filter((score) => score === best).length;
    points += scores[seat];
  });
  expect(results[0]).toMatchObject({ winShare: expect.closeTo(shares / 600, 12), meanScore: points / 600 });
});

test('a file cut at any byte gives its whole games and says where they end', async () => {
  // Through the whole of the last game and the end mark, and at the end of each value before them.
  const lengths = Array.from(fixture.subarray(GAME_ENDS[1]), (_, index) => GAME_ENDS[1] + index);
  for (const length of [HEADER_END, GAME_ENDS[0], ...lengths]) {
    const ends = GAME_ENDS.filter((end) => end <= length);
    const { records, error } = await readBytes(fixture.subarray(0, length));
    expect(records).toHaveLength(ends.length);
    expect(error, `cut at ${length}`).toBeInstanceOf(TruncatedRecordsError);
    expect(error).toMatchObject({ games: ends.length, bytes: ends.at(-1) ?? HEADER_END });
  }
});

const firstGame = fixture.subarray(0, GAME_ENDS[0]);
const withOtherMove = Buffer.from(
  fixture.toString('latin1').replace('ppppptppppppptt', 'ppppttppppppptt'),
  'latin1',
);

test.each([
  ['nothing', [], 0, 'is empty'],
  ['JSON', ['{"games":[]}'], 0, 'is not a file of game records'],
  ['half a header', [fixture.subarray(0, 20)], 0, 'lacks their header'],
  ['a newer version', [pack({ format: 'nothanks-games', formatVersion: 3 })], 0, 'format version 3'],
  ['a changed move', [withOtherMove], 1, 'is damaged at game 2, byte 288'],
  ['a lost game', [firstGame, fixture.subarray(GAME_ENDS[1])], 2, 'counts 3 games, but it holds 2'],
  ['two files joined', [fixture, fixture], 3, 'more follows its end mark'],
  [
    'an absurd length',
    [firstGame, Buffer.of(0xc6, 0x7f, 0, 0, 0), Buffer.alloc(2 ** 21)],
    1,
    'is not MessagePack',
  ],
])('a file with %s is refused', async (_, parts, games, message) => {
  const { records, error } = await readBytes(...parts);
  expect(records).toHaveLength(games);
  expect(error).toMatchObject({ name: 'InputError', message: expect.stringContaining(message) });
});

test('a file is replaced only when asked, and only by a complete one', async () => {
  const place = scratch();
  const options = { agent: 'advice', against: ['random'], deals: 5, record: join(place, 'old') };
  writeFileSync(options.record, 'precious');
  await expect(evaluate(options)).rejects.toThrow('already exists');
  await expect(evaluate({ ...options, against: ['random', fragile], overwrite: true })).rejects.toThrow(
    'fragile',
  );
  expect(readFileSync(options.record, 'utf8')).toBe('precious');
  await evaluate({ ...options, overwrite: true });
  expect((await read(options.record)).records).toHaveLength(15);
  expect(readdirSync(place)).toEqual(['old']);
});

test('a match that fails keeps the games before it, and leaves no file if there were none', async () => {
  const place = scratch();
  const options = { agent: 'advice', deals: 5, record: join(place, 'new') };
  await expect(evaluate({ ...options, against: [fragile] })).rejects.toThrow('fragile');
  await expect(evaluate({ ...options, record: join(place, 'no', 'new') })).rejects.toThrow(
    'its folder does not exist',
  );
  expect(readdirSync(place)).toEqual([]);
  await expect(evaluate({ ...options, against: ['random', fragile] })).rejects.toThrow('fragile');
  expect((await read(options.record)).error).toMatchObject({ games: 15 });
});

test('until a game has ended there is no file, which after a kill would be in the way of a retry', async () => {
  const place = scratch();
  let seen: string[] | undefined;
  const act = () => ((seen ??= readdirSync(place)), 'take' as const);
  await evaluate({ agent: { name: 'taker', act }, deals: 1, record: join(place, 'games') });
  expect([seen, readdirSync(place)]).toEqual([[], ['games']]);
});

test('matches that are played side by side are all on disk when the evaluation is interrupted', async () => {
  const record = join(scratch(), 'games');
  const actBatch = async (all: readonly unknown[]) => all.map(() => 'take' as const);
  const onProgress = (played: number) => {
    if (played > 2000) throw new Error('interrupted');
  };
  const agent = { name: 'taker', actBatch, close: async () => {} };
  const rules = { maxCard: 6, removed: 1 };
  const options = { agent, against: ['random', 'advice'], rules, deals: 1000, record, onProgress };
  await expect(evaluate(options)).rejects.toThrow('interrupted');
  const { records } = await read(record);
  const gamesOf = (opponent: string) => records.filter(({ agents }) => agents.includes(opponent)).length;
  expect(options.against.map(gamesOf)).toEqual([999, 999]);
});

test('replacing a file leaves nothing beside it at any moment of the games, and clears what a crash left', async () => {
  const place = scratch();
  const others = ['games', 'games.mine.partial', 'other.123.partial'];
  for (const name of [...others, 'games.123.partial']) writeFileSync(join(place, name), 'old');
  const seen = new Set<string>();
  const onProgress = () => void seen.add(readdirSync(place).join());
  await evaluate({ agent: 'advice', deals: 2, record: join(place, 'games'), overwrite: true, onProgress });
  onProgress();
  expect([...seen]).toEqual([others.join()]);
});
