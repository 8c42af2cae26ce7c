import { z } from 'zod';

const GAMES_KEPT = 100;

export const PACES = ['slow', 'normal', 'fast', 'instant'] as const;
export const THEMES = ['system', 'light', 'dark'] as const;

const settingsSchema = z.object({
  pace: z.enum(PACES).catch('normal'),
  theme: z.enum(THEMES).catch('system'),
  showChips: z.boolean().catch(false),
  shortcuts: z.boolean().catch(true),
});
export type Settings = z.output<typeof settingsSchema>;

/** `moves` are the letters of a dealt game, or the text of a real table's. */
const savedGameSchema = z.object({ link: z.string(), moves: z.string() });
export type SavedGame = z.output<typeof savedGameSchema>;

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

/** The latest first. An entry that cannot be read costs no other. */
export function loadGames(): SavedGame[] {
  const entries = z.array(z.unknown()).catch([]).parse(read('games'));
  return entries.flatMap((entry) => savedGameSchema.safeParse(entry).data ?? []);
}

/** One game's place in storage, which other tabs may write to as well. */
export class Save {
  /** What was stored when this tab last looked. */
  moves?: string;
  /** The last move could not be stored. */
  failed = false;

  constructor(readonly link: string) {
    this.moves = this.stored();
  }

  /** Whether another tab has played on, so that writing would undo its moves. */
  get stale(): boolean {
    const stored = this.stored();
    return stored !== undefined && stored !== this.moves;
  }

  write(moves: string): void {
    const { link } = this;
    const others = loadGames().filter((game) => game.link !== link);
    this.failed = !write('games', [{ link, moves }, ...others].slice(0, GAMES_KEPT));
    if (!this.failed) this.moves = moves;
  }

  private stored(): string | undefined {
    return loadGames().find(({ link }) => link === this.link)?.moves;
  }
}
