// What the browser keeps: the settings, and every game.
import * as z from 'zod';
import { isInputError } from '../../input/errors.js';
import { readGame } from '../notation.js';
import { quoted } from '../rows.js';
import type { Scoresheet } from '../scoresheet.js';
import { type GameLog, Session } from '../session.js';
import { isTableLink, readLink } from './link.js';

export const PACES = ['slow', 'normal', 'fast', 'instant'] as const;
export const THEMES = ['system', 'light', 'dark'] as const;

const settingsSchema = z.object({
  pace: z.enum(PACES).catch('normal'),
  theme: z.enum(THEMES).catch('system'),
  showChips: z.boolean().catch(false),
  shortcuts: z.boolean().catch(true),
});
export type Settings = z.output<typeof settingsSchema>;

/** Version 1 stored no date, and quoted no name, so that one such as "Cy and Di" would now be misread. */
function fromVersion1(link: string, moves: string): string {
  const names = /(?<=^players: |^first: ).+|(?<=^\d+ ).+(?= \d+$)/gm;
  return isTableLink(link) ? moves.replace(names, (list) => list.split(', ').map(quoted).join(', ')) : moves;
}

const VERSION = 3;
/** A game's key is this and its link. With a key each, no window writes over another's game. */
const GAME = 'game:';
/** Versions 1 and 2 kept all games in one list under this key. One stays there until it is next saved. */
const OLD_LIST = 'games';

const storedGameSchema = z.object({
  version: z.literal(VERSION),
  link: z.string(),
  /** The letters of each dealt game, with a space between games, or the text of a real table's games. */
  moves: z.string(),
  /** When it began. */
  date: z.number().nullable(),
  /** When it was last saved, which orders the list. */
  saved: z.number(),
  /** A correction has taken its place. */
  corrected: z.boolean().optional(),
});
type StoredGame = z.output<typeof storedGameSchema>;

const oldGameSchema = z.object({ link: z.string(), moves: z.string(), date: z.number().nullish() });

/** Apps that are mounted side by side share an origin, and so its storage. */
function keyOf(name: string): string {
  return `nothanks:${new URL('.', location.href).pathname}:${name}`;
}

function read(name: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(keyOf(name)) ?? 'null');
  } catch {
    return null;
  }
}

/** Undefined removes the key. False if storage is blocked or full. */
function write(name: string, value: unknown): boolean {
  try {
    if (value === undefined) localStorage.removeItem(keyOf(name));
    else localStorage.setItem(keyOf(name), JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** The links of the games that have a key of their own. */
function storedLinks(): string[] {
  const prefix = keyOf(GAME);
  try {
    return Object.keys(localStorage).flatMap((key) =>
      key.startsWith(prefix) ? key.slice(prefix.length) : [],
    );
  } catch {
    return [];
  }
}

export function loadSettings(): Settings {
  return settingsSchema.safeParse(read('settings')).data ?? settingsSchema.parse({});
}

/** Stores only the change, since another tab may have made others. */
export function saveSettings(change: Partial<Settings>): void {
  write('settings', { ...loadSettings(), ...change });
}

function oldEntries(): unknown[] {
  return z.array(z.unknown()).catch([]).parse(read(OLD_LIST));
}

/** In their order, and after every newer game. An entry that cannot be read costs no other. */
function oldGames(): StoredGame[] {
  return oldEntries().flatMap((entry, place) => {
    const { data } = oldGameSchema.safeParse(entry);
    if (!data) return [];
    const { link, moves, date } = data;
    return {
      version: VERSION,
      link,
      moves: date === undefined ? fromVersion1(link, moves) : moves,
      date: date ?? null,
      saved: -place,
    };
  });
}

function loadGame(link: string): StoredGame | undefined {
  return storedGameSchema.safeParse(read(GAME + link)).data ?? oldGames().find((game) => game.link === link);
}

/** The last one saved comes first. */
function loadGames(): StoredGame[] {
  const links = new Set(storedLinks());
  const games = [
    ...[...links].flatMap((link) => loadGame(link) ?? []),
    ...oldGames().filter(({ link }) => !links.has(link)),
  ];
  return games.toSorted((a, b) => b.saved - a.saved);
}

/** Stores the game at `link`, or with none deletes it. */
function storeGame(link: string, game?: StoredGame): boolean {
  if (!write(GAME + link, game)) return false;
  const entries = oldEntries();
  const others = entries.filter((entry) => oldGameSchema.safeParse(entry).data?.link !== link);
  return others.length === entries.length || write(OLD_LIST, others.length > 0 ? others : undefined);
}

/** A real table's game, unless its text is missing or damaged. */
export function sheetOf(text = '', former?: readonly string[]): Scoresheet | undefined {
  try {
    return readGame(text, former);
  } catch (error) {
    if (!isInputError(error)) throw error;
    return undefined;
  }
}

function logOf({ link, moves }: StoredGame): GameLog | undefined {
  if (isTableLink(link)) return sheetOf(moves);
  const { seed, opponents, rules, series, problems } = readLink(link);
  if (seed === undefined || problems.length > 0) return undefined;
  const session = new Session({ seed, opponents, rules, series });
  session.replay(moves);
  return session;
}

/** A game in the form's list. A deleted one stays there until the form closes, so that it can be restored. */
export class SavedGame {
  deleted = false;

  private constructor(
    private stored: StoredGame,
    readonly log: GameLog,
  ) {}

  /** The games that can be opened, each read as it is asked for. */
  static *all(): Generator<SavedGame, undefined> {
    for (const stored of loadGames()) {
      const log = logOf(stored);
      if (log) yield new SavedGame(stored, log);
    }
  }

  get link(): string {
    return this.stored.link;
  }

  get date(): number | null {
    return this.stored.date;
  }

  get corrected(): boolean {
    return this.stored.corrected ?? false;
  }

  deleteOrRestore(): void {
    const { link, deleted } = this;
    // Another tab may have played on since the list was made.
    this.stored = loadGame(link) ?? this.stored;
    if (storeGame(link, deleted ? this.stored : undefined)) this.deleted = !deleted;
  }
}

/** One game's place in storage, which other tabs may write to as well. */
export class Save {
  /** What was stored when this tab last looked. */
  moves?: string;
  /** The last move could not be stored. */
  failed = false;

  constructor(readonly link: string) {
    this.moves = loadGame(link)?.moves;
  }

  /** Whether another tab has played on, so that writing would undo its moves. */
  get stale(): boolean {
    const stored = loadGame(this.link)?.moves;
    return stored !== undefined && stored !== this.moves;
  }

  write(moves: string): void {
    const { link } = this;
    const stored = loadGame(link);
    const saved = Date.now();
    const corrected = moves === stored?.moves ? stored.corrected : undefined;
    this.failed = !storeGame(link, {
      version: VERSION,
      link,
      moves,
      date: stored ? stored.date : saved,
      saved,
      corrected,
    });
    if (!this.failed) this.moves = moves;
  }

  markCorrected(): void {
    const stored = loadGame(this.link);
    if (stored) storeGame(this.link, { ...stored, corrected: true });
  }
}
