import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Game } from '../../env/game.js';
import type { Position } from '../../env/position.js';
import { InputError } from '../../input/errors.js';
import { pack } from '../../io/msgpack.js';
import { parseJson, parseMsgpack } from '../../serve/http/parse.js';
import { anyDeal, playRandomly, SEEDED } from '../env/deals.js';
import { expectProblem, POSITION as position, serve } from './fixtures.js';

const { post, send } = await serve({ models: { me: 'threshold:5' } });
const text = JSON.stringify({ position });
const packed = pack({ position });
const msgpack = { 'content-type': 'application/msgpack' };
const gzip = { 'content-encoding': 'gzip' };

describe('an unreadable body', () => {
  it.each<[string, string | Buffer, Record<string, string>, string]>([
    ['nothing', '', {}, 'is empty'],
    ['cut JSON', text.slice(0, -9), {}, 'not valid JSON'],
    ['a trailing comma', text.replace('8]', '8,]'), {}, 'no comma before a closing bracket'],
    ['single quotes', text.replaceAll('"', "'"), {}, 'double quotes'],
    ['quotes eaten by a shell', text.replaceAll('"', ''), {}, 'shell'],
    ['a key twice', text.replace('"tokens"', '"card":9,"tokens"'), {}, 'key "card" twice'],
    ['deep JSON', '['.repeat(1e6), {}, 'nested more than 16'],
    ['Latin-1', Buffer.from('{"agent":"é"}', 'latin1'), {}, 'not valid UTF-8'],
    ['MessagePack called JSON', packed, {}, 'needs Content-Type: application/msgpack'],
    ['JSON called MessagePack', text, msgpack, 'needs Content-Type: application/json'],
    ['cut MessagePack', packed.subarray(0, -9), msgpack, 'in the middle of a value'],
    ['deep MessagePack', Buffer.alloc(1e6, 0x91), msgpack, 'nested more than 16'],
    ['a list that claims four billion items', Buffer.from('ddffffffff', 'hex'), msgpack, 'in the middle'],
    ['an extension', Buffer.from('d4724091a16101', 'hex'), msgpack, 'extension'],
    ['two values', Buffer.concat([packed, packed]), msgpack, 'follow its first value'],
    ['cut gzip', gzipSync(text).subarray(0, 40), gzip, 'cannot be decompressed'],
    ['gzip without its header', gzipSync(text), {}, 'needs Content-Encoding: gzip'],
  ])('gets 400 for %s', async (_, body, headers, detail) => {
    expectProblem(await post('/v1/act', body, headers), 400, 'unreadable_body', detail);
  });

  it('gets 415 for an unknown encoding, and the known ones', async () => {
    const reply = await post('/v1/act', text, { 'content-encoding': 'zstd' });
    expectProblem(reply, 415, 'unsupported_encoding', 'Content-Encoding is "zstd"');
    expect(reply.headers.get('accept-encoding')).toBe('gzip, deflate, br');
  });

  it('gets 413 past 2 MB, however well it compresses', async () => {
    expect((await post('/v1/act', text.padEnd(2 ** 21))).status).toBe(200);
    const large = text.padEnd(2 ** 21 + 1);
    for (const format of [{}, msgpack]) {
      expectProblem(await post('/v1/act', large, format), 413, 'body_too_large', '2 MB');
      expectProblem(
        await post('/v1/act', gzipSync(large), { ...format, ...gzip }),
        413,
        'body_too_large',
        '2 MB',
      );
    }
  });
});

describe('a readable mistake', () => {
  it.each<[unknown, string, string]>([
    [null, 'invalid_request', 'body is null, expected an object'],
    [{}, 'invalid_request', 'body.position is missing'],
    [position, 'invalid_request', 'a bare position'],
    [{ position, temprature: 1 }, 'invalid_request', 'Did you mean "temperature"?'],
    [{ position, temperature: -1 }, 'invalid_request', 'body.temperature is -1'],
    [{ position, seed: '1' }, 'invalid_request', 'body.seed is "1"'],
    [{ position, agent: Array(500_000).fill(0) }, 'invalid_request', 'over 2000 values'],
    [{ position: { ...position, tokens: 1 } }, 'invalid_position', 'chips add up to 31'],
    [{ position: { ...position, chips: Array(500_000).fill('') } }, 'invalid_position', 'over 2000 values'],
  ])('gets 422, case %#', async (body, code, detail) => {
    expectProblem(await post('/v1/act', body), 422, code, detail);
  });

  it('gets a hint for a misspelt agent or route, and the right method', async () => {
    expectProblem(
      await post('/v1/act', { position, agent: 'advise' }),
      404,
      'unknown_agent',
      'Did you mean "advice"?',
    );
    expectProblem(await post('/v1/analyse', {}), 404, 'unknown_route', 'Did you mean "/v1/analyze"?');
    const wrong = await send('/v1/act');
    expectProblem(wrong, 405, 'method_not_allowed', 'takes POST');
    expect(wrong.headers.get('allow')).toBe('POST');
  });

  it.each(['/%', '/%00', '/..%2f..%2f..%2fpackage.json'])('finds no file at %s', async (path) => {
    expectProblem(await send(path), 404, 'unknown_route', 'no route');
  });
});

const anyPosition = fc.tuple(anyDeal, fc.nat()).map(([deal, pick]) => {
  const seen: Position[] = [];
  playRandomly(Game.deal(deal), deal.seed, (before) => seen.push(before));
  return seen[pick % seen.length];
});

/** Each place in `value` that holds something, as its container and its key. */
function slotsOf(value: unknown): (readonly [Record<string, unknown>, string])[] {
  if (typeof value !== 'object' || value === null) return [];
  const container = value as Record<string, unknown>;
  return Object.keys(container).flatMap((key) => [[container, key] as const, ...slotsOf(container[key])]);
}

describe('mutated positions', () => {
  it('get the answer of the rule itself when they are only reordered or hidden', async () => {
    const property = fc.asyncProperty(anyPosition, async (real) => {
      const { card, tokens, player, hands, chips } = real;
      const added =
        (hands[player].includes(card - 1) ? 0 : card) - (hands[player].includes(card + 1) ? card + 1 : 0);
      const typed = { ...real, hands: hands.map((hand) => hand.toReversed()), chips: chips.map(() => null) };
      const { body } = await post('/v1/act', { position: typed });
      expect(body.action).toBe(chips[player] === 0 || added - tokens <= 5 ? 'take' : 'pass');
    });
    await fc.assert(property, SEEDED);
  });

  it('get a move or an error that names the field, the same in both formats', async () => {
    const junk = fc.oneof(fc.integer({ min: -2, max: 70 }), fc.jsonValue({ maxDepth: 2 }));
    const property = fc.asyncProperty(anyPosition, fc.nat(), junk, async (real, pick, value) => {
      const changed = structuredClone(real);
      const slots = slotsOf(changed);
      const [container, key] = slots[pick % slots.length];
      container[key] = value;
      const json = await post('/v1/act', { position: changed });
      if (json.status !== 200) expectProblem(json, 422, 'invalid_position', /^position\.\w+/);
      const binary = await post('/v1/act', pack({ position: changed }), {
        ...msgpack,
        accept: 'application/json',
      });
      expect(binary.body).toEqual(json.body);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 100 });
  });

  it('never get a 500 when their bytes are damaged', async () => {
    const property = fc.asyncProperty(
      fc.boolean(),
      fc.nat(),
      fc.uint8Array({ maxLength: 3 }),
      async (binary, pick, junk) => {
        const bytes = binary ? packed : Buffer.from(text);
        const at = pick % bytes.length;
        const damaged = Buffer.concat([bytes.subarray(0, at), junk, bytes.subarray(at + 1)]);
        const { status, body } = await post('/v1/act', damaged, binary ? msgpack : {});
        expect([200, 400, 422]).toContain(status);
        expect(body.detail ?? '').not.toMatch(/\n\s+at /);
      },
    );
    await fc.assert(property, { ...SEEDED, numRuns: 120 });
  });
});

describe('the parsers', () => {
  function expectValueOrInputError(parse: () => unknown) {
    try {
      parse();
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
    }
  }

  it('give a value or an InputError for any bytes', () => {
    const jsonLike = fc.string({ unit: fc.constantFrom(...'{}[]":,\\ 1-e'.split(''), '"seed"', 'null') });
    const property = fc.property(fc.uint8Array(), jsonLike, (bytes, characters) => {
      expectValueOrInputError(() => parseMsgpack(Buffer.from(bytes)));
      expectValueOrInputError(() => parseJson(characters));
    });
    fc.assert(property, { ...SEEDED, numRuns: 3000 });
  });

  it('take 16 levels, and refuse 17', () => {
    const nested = (depth: number): unknown =>
      depth === 0 ? 1 : depth % 2 ? [nested(depth - 1)] : { a: nested(depth - 1) };
    for (const parse of [
      (value: unknown) => parseJson(JSON.stringify(value)),
      (value: unknown) => parseMsgpack(pack(value)),
    ]) {
      expect(parse(nested(16))).toEqual(nested(16));
      expect(() => parse(nested(17))).toThrow('more than 16 levels');
    }
  });

  it('let every sound value through', () => {
    const long = ['x'.repeat(300), 'x'.repeat(70_000), Array(20).fill(-129), Array(70_000).fill(0), 2 ** 40];
    const property = fc.property(fc.jsonValue({ maxDepth: 4 }), (drawn) => {
      const json = JSON.stringify(drawn).replaceAll('__proto__', 'p');
      expect(parseJson(json)).toEqual(JSON.parse(json));
      expect(parseMsgpack(pack(JSON.parse(json)))).toEqual(JSON.parse(json));
    });
    fc.assert(property, {
      ...SEEDED,
      numRuns: 300,
      examples: [[long], [{ 'a":': '"a":', 'b\\': { 'b\\': 1 } }]],
    });
  });
});
