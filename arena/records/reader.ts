import { createReadStream } from 'node:fs';
import { Unpackr } from 'msgpackr';
import { Game } from '../../env/game.js';
import { counted } from '../../input/count.js';
import { InputError, isError, messageOf } from '../../input/errors.js';
import { validateExact } from '../../input/validate.js';
import { tooNew, unreadable } from '../../io/documents.js';
import { STANDARD_MSGPACK } from '../../io/msgpack.js';
import { footerSchema, type GameRecord, headerSchema, RECORD_VERSION, recordSchema } from './format.js';

/** Far more than the longest game takes. It bounds memory when a damaged length claims gigabytes. */
const VALUE_LIMIT = 1024 * 1024;

/** A record file stops before its end mark. The games before that point are whole, and have been read. */
export class TruncatedRecordsError extends InputError {
  constructor(
    path: string,
    /** How many whole games the file holds. */
    readonly games: number,
    /** The offset at which the last of them ends. */
    readonly bytes: number,
  ) {
    super(`${path} is cut short: it ends after ${counted(games, 'whole game')}, at byte ${bytes}`);
  }
}

async function* chunksOf(path: string): AsyncGenerator<Buffer> {
  try {
    yield* createReadStream(path) as AsyncIterable<Buffer>;
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** What `valuesOf` gives last when bytes are left over: the start of a value, or no MessagePack at all. */
const UNFINISHED = Symbol('unfinished');
const JUNK = Symbol('junk');

/** The MessagePack values in a file, each with the offset at which it ends. */
async function* valuesOf(path: string): AsyncGenerator<[value: unknown, end: number]> {
  const unpackr = new Unpackr(STANDARD_MSGPACK);
  let rest = Buffer.alloc(0);
  let offset = 0;
  for await (const chunk of chunksOf(path)) {
    rest = Buffer.concat([rest, chunk]);
    const values: [unknown, number][] = [];
    let used = 0;
    try {
      unpackr.unpackMultiple(rest, (value: unknown, _start, end = 0) => {
        values.push([value, offset + (used = end)]);
      });
    } catch (error) {
      const incomplete = isError(error) && 'incomplete' in error;
      if (!incomplete || rest.length - used > VALUE_LIMIT) values.push([JUNK, offset + used]);
    }
    yield* values;
    rest = rest.subarray(used);
    offset += used;
  }
  if (rest.length > 0) yield [UNFINISHED, offset];
}

function checkHeader(value: unknown, path: string): void {
  const version = headerSchema.safeParse(value).data?.formatVersion;
  if (version === undefined)
    throw new InputError(`${path} is not a file of game records: it lacks their header`);
  if (version > RECORD_VERSION) throw tooNew(path, version, RECORD_VERSION);
}

/** Plays the game again, so that a changed byte is not taken for a different game. */
function checkRecord(value: unknown): GameRecord {
  if (value === JUNK) throw new Error('it is not MessagePack');
  const record = validateExact(recordSchema, value, 'record');
  const game = Game.restore(record.game);
  if (!game.over) throw new Error('its moves stop before the end');
  if (record.agents.length !== game.players) throw new Error(`it does not name ${game.players} agents`);
  if (record.scores.join() !== game.scores().join()) throw new Error('its moves do not lead to its scores');
  return record;
}

/**
 * The games in a record file, one at a time and in constant memory. A file that is cut short gives its whole
 * games and then throws a `TruncatedRecordsError`. One that is damaged gives those before the damage.
 */
export async function* readRecords(path: string): AsyncGenerator<GameRecord, void> {
  let games = 0;
  let bytes = 0;
  let complete = false;
  for await (const [value, end] of valuesOf(path)) {
    if (bytes === 0) {
      checkHeader(value, path);
    } else if (complete) {
      throw new InputError(`${path} is damaged at byte ${bytes}: more follows its end mark`);
    } else if (value !== UNFINISHED) {
      let record: GameRecord | undefined;
      try {
        complete = isFooter(value, games);
        if (!complete) record = checkRecord(value);
      } catch (error) {
        throw new InputError(`${path} is damaged at game ${games + 1}, byte ${bytes}: ${messageOf(error)}`);
      }
      if (record) {
        games++;
        yield record;
      }
    }
    bytes = end;
  }
  if (bytes === 0) throw new InputError(`${path} is empty`);
  if (!complete) throw new TruncatedRecordsError(path, games, bytes);
}

function isFooter(value: unknown, games: number): boolean {
  const counted = footerSchema.safeParse(value).data?.games;
  if (counted === undefined) return false;
  if (counted === games) return true;
  throw new Error(`its end mark counts ${counted} games, but it holds ${games}`);
}

/** Game `number` of a file, counting from 1. What follows it is not read. */
export async function findRecord(path: string, number: number): Promise<GameRecord> {
  if (number < 1) throw new InputError(`there is no game ${number}: they count from 1`);
  let games = 0;
  for await (const record of readRecords(path)) if (++games === number) return record;
  throw new InputError(`there is no game ${number}: ${path} holds ${games}`);
}
