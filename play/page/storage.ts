import { z } from 'zod';
import { gameStateSchema } from '../../env/game.js';

const GAMES_KEPT = 20;

export const PACES = ['slow', 'normal', 'fast', 'instant'] as const;
export const THEMES = ['system', 'light', 'dark'] as const;

const settingsSchema = z.object({
  pace: z.enum(PACES).catch('normal'),
  theme: z.enum(THEMES).catch('system'),
  showChips: z.boolean().catch(false),
  shortcuts: z.boolean().catch(true),
});
export type Settings = z.output<typeof settingsSchema>;

/** The latest first. Each deal has its own entry, so that following a link never costs the game in hand. */
const gamesSchema = z.array(z.object({ link: z.string(), moves: gameStateSchema.shape.moves })).catch([]);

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

function write(name: string, value: unknown): void {
  try {
    localStorage.setItem(keyOf(name), JSON.stringify(value));
  } catch {
    // With storage blocked or full the game goes on, and a reload starts its deal again.
  }
}

export function loadSettings(): Settings {
  return settingsSchema.safeParse(read('settings')).data ?? settingsSchema.parse({});
}

export function saveSettings(settings: Settings): void {
  write('settings', settings);
}

export function loadGames(): z.output<typeof gamesSchema> {
  return gamesSchema.parse(read('games'));
}

export function saveGame(link: string, moves: string): void {
  const others = loadGames().filter((game) => game.link !== link);
  write('games', [{ link, moves }, ...others].slice(0, GAMES_KEPT));
}
