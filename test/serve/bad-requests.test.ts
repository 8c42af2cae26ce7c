import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Game } from '../../env/game.js';
import type { Position } from '../../env/position.js';
import { pack } from '../../io/msgpack.js';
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
    ['deep JSON', '['.repeat(1e5) + ']'.repeat(1e5), {}, 'nested more than 16'],
    ['Latin-1', Buffer.from('{"agent":"é"}', 'latin1'), {}, 'not valid UTF-8'],
    ['MessagePack called JSON', packed, {}, 'not valid JSON, which its headers say it is'],
    ['JSON called MessagePack', text, msgpack, 'not valid MessagePack'],
    ['cut MessagePack', packed.subarray(0, -9), msgpack, 'not valid MessagePack'],
    ['deep MessagePack', Buffer.alloc(17, 0x91).fill(0x90, 16), msgpack, 'nested more than 16'],
    ['endless MessagePack', Buffer.alloc(1e6, 0x91), msgpack, 'not valid MessagePack'],
    ['a list that claims four billion items', Buffer.from('ddffffffff', 'hex'), msgpack, 'Unexpected end'],
    ['a list that holds itself', Buffer.from('d6690000000191d67000000001', 'hex'), msgpack, 'disabled'],
    ['two values', Buffer.concat([packed, packed]), msgpack, 'not valid MessagePack'],
    ['cut gzip', gzipSync(text).subarray(0, 40), gzip, 'cannot be read'],
    ['gzip without its header', gzipSync(text), {}, 'not valid JSON'],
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
    [{ position, names: Array(500_000).fill(0) }, 'invalid_request', 'more than 4000 values'],
    [{ position: { ...position, tokens: 1 } }, 'invalid_position', 'chips add up to 31'],
    [
      { position: { ...position, chips: Array(500_000).fill('') } },
      'invalid_position',
      'more than 4000 values',
    ],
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
