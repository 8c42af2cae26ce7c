import { createReadStream } from 'node:fs';
import { Unpackr } from 'msgpackr';
import { Game } from '../../env/game.js';
import { MAX_EARLIER } from '../../env/position.js';
import { Ledger } from '../../env/series.js';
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

/** The MessagePack values in a file, some at a time, each with the offset at which it ends. */
async function* valuesOf(path: string): AsyncGenerator<[value: unknown, end: number][]> {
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
    yield values;
    rest = rest.subarray(used);
    offset += used;
  }
  if (rest.length > 0) yield [[UNFINISHED, offset]];
}

function checkHeader(value: unknown, path: string): void {
  const version = headerSchema.safeParse(value).data?.formatVersion;
  if (version === undefined)
    throw new InputError(`${path} is not a file of game records: it lacks their header`);
  if (version > RECORD_VERSION) throw tooNew(path, version, RECORD_VERSION);
}

/** Plays the game again, so that a changed byte is not taken for a different game. */
function checkRecord(value: unknown): [GameRecord, Game] {
  const record = validateExact(recordSchema, value, 'record');
  const game = Game.restore(record.game);
  if (!game.over) throw new Error('its moves stop before the end');
  if (record.agents.length !== game.players) throw new Error(`it does not name ${game.players} agents`);
  if (record.scores.join() !== game.scores().join()) throw new Error('its moves do not lead to its scores');
  return [record, game];
}

/** Checks games in their order, and gives each what the games before it in its series have left. */
class Checker {
  private ledger = new Ledger();
  private seriesNumber?: number;

  read(value: unknown): GameRecord {
    const [record, game] = checkRecord(value);
    const { series } = record;
    if (!series) return record;
    if (series.game === 0) [this.ledger, this.seriesNumber] = [new Ledger(), series.number];
    if (series.number !== this.seriesNumber || series.game !== this.ledger.scores.length)
      throw new Error('it does not follow the earlier games of its series');
    this.ledger.carryTo(game.table, series.totals && series.game === series.games - 1);
    this.ledger.add(game.table);
    const { earlier, totals } = game.position();
    return { ...record, ...(earlier && { earlier }), ...(totals && { totals }) };
  }
}

/** The games from number `first` on. Of those before it, only the ones of its series are checked. */
async function* recordsFrom(path: string, first: number): AsyncGenerator<GameRecord, number> {
  const checker = new Checker();
  let skipped: object[] = [];
  let games = 0;
  let bytes = 0;
  let complete = false;
  for await (const values of valuesOf(path)) {
    for (const [value, end] of values) {
      if (bytes === 0) {
        checkHeader(value, path);
      } else if (complete) {
        throw new InputError(`${path} is damaged at byte ${bytes}: more follows its end mark`);
      } else if (value !== UNFINISHED) {
        let record: GameRecord | undefined;
        try {
          if (typeof value !== 'object' || value === null)
            throw new Error(value === JUNK ? 'it is not MessagePack' : 'it is no record');
          complete = isFooter(value, games);
          const due = [...((value as Partial<GameRecord>).series?.game ? skipped : []), value];
          const isWanted = !complete && games + 1 >= first;
          if (isWanted) record = due.map((one) => checker.read(one)).at(-1);
          skipped = isWanted ? [] : due.slice(-MAX_EARLIER);
        } catch (error) {
          throw new InputError(`${path} is damaged at game ${games + 1}, byte ${bytes}: ${messageOf(error)}`);
        }
        if (!complete) games++;
        if (record) yield record;
      }
      bytes = end;
    }
  }
  if (bytes === 0) throw new InputError(`${path} is empty`);
  if (!complete) throw new TruncatedRecordsError(path, games, bytes);
  return games;
}

/**
 * The games in a record file, one at a time and in constant memory. A file that is cut short gives its whole
 * games and then throws a `TruncatedRecordsError`. One that is damaged gives those before the damage.
 */
export async function* readRecords(path: string): AsyncGenerator<GameRecord, void> {
  yield* recordsFrom(path, 1);
}

function isFooter(value: object, games: number): boolean {
  const counted = 'games' in value ? footerSchema.safeParse(value).data?.games : undefined;
  if (counted === undefined) return false;
  if (counted === games) return true;
  throw new Error(`its end mark counts ${counted} games, but it holds ${games}`);
}

/** Game `number` of a file, counting from 1. What follows it is not read. */
export async function findRecord(path: string, number: number): Promise<GameRecord> {
  if (number < 1) throw new InputError(`there is no game ${number}: they count from 1`);
  const records = recordsFrom(path, number);
  const { done, value } = await records.next();
  if (done) throw new InputError(`there is no game ${number}: ${path} holds ${value}`);
  await records.return(0);
  return value;
}
