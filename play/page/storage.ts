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

/** `moves` are the letters of a dealt game, or the text of a real table's. `date` is when it began. */
const storedGameSchema = z
  .object({ link: z.string(), moves: z.string(), date: z.number().nullish() })
  .transform(({ link, moves, date }) =>
    date === undefined ? { link, moves: fromVersion1(link, moves), date: null } : { link, moves, date },
  );
type StoredGame = z.output<typeof storedGameSchema>;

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

/** False if storage is blocked or full. */
function write(name: string, value: unknown): boolean {
  try {
    localStorage.setItem(keyOf(name), JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function loadSettings(): Settings {
  return settingsSchema.safeParse(read('settings')).data ?? settingsSchema.parse({});
}

/** Stores only the change, since another tab may have made others. */
export function saveSettings(change: Partial<Settings>): void {
  write('settings', { ...loadSettings(), ...change });
}

/** The last one opened comes first. An entry that cannot be read costs no other. */
function loadGames(): StoredGame[] {
  const entries = z.array(z.unknown()).catch([]).parse(read('games'));
  return entries.flatMap((entry) => storedGameSchema.safeParse(entry).data ?? []);
}

function gamesBeside(link: string): StoredGame[] {
  return loadGames().filter((game) => game.link !== link);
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
  const { seed, opponents, rules, problems } = readLink(link);
  if (seed === undefined || problems.length > 0) return undefined;
  const session = new Session({ seed, opponents, rules });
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

  deleteOrRestore(): void {
    const { link, deleted } = this;
    // Another tab may have played on since the list was made.
    this.stored = loadGames().find((game) => game.link === link) ?? this.stored;
    if (write('games', [...gamesBeside(link), ...(deleted ? [this.stored] : [])])) this.deleted = !deleted;
  }
}

/** One game's place in storage, which other tabs may write to as well. */
export class Save {
  /** What was stored when this tab last looked. */
  moves?: string;
  /** The last move could not be stored. */
  failed = false;

  constructor(readonly link: string) {
    this.moves = this.stored()?.moves;
  }

  /** Whether another tab has played on, so that writing would undo its moves. */
  get stale(): boolean {
    const stored = this.stored()?.moves;
    return stored !== undefined && stored !== this.moves;
  }

  write(moves: string): void {
    const { link } = this;
    const { date } = this.stored() ?? { date: Date.now() };
    this.failed = !write('games', [{ link, moves, date }, ...gamesBeside(link)]);
    if (!this.failed) this.moves = moves;
  }

  private stored(): StoredGame | undefined {
    return loadGames().find(({ link }) => link === this.link);
  }
}
