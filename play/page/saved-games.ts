import { isInputError } from '../../input/errors.js';
import { readGame, writeGame } from '../notation.js';
import type { Scoresheet } from '../scoresheet.js';
import { type GameLog, Session } from '../session.js';
import { replay } from './dealt-game.js';
import { isTableLink, readLink } from './link.js';
import { loadGames, type SavedGame } from './storage.js';

/** A real table's game, unless its text is missing or damaged. */
export function sheetOf(text = ''): Scoresheet | undefined {
  try {
    return readGame(text);
  } catch (error) {
    if (!isInputError(error)) throw error;
    return undefined;
  }
}

function logOf({ link, moves }: SavedGame): GameLog | undefined {
  if (isTableLink(link)) return sheetOf(moves);
  const { seed, opponents, rules, problems } = readLink(link);
  if (seed === undefined || problems.length > 0 || opponents.includes('')) return undefined;
  const session = new Session({ seed, opponents, rules });
  replay(session, moves);
  return session;
}

/** The saved games that can be opened, the latest first. */
export function savedGames(): { link: string; log: GameLog }[] {
  return loadGames().flatMap((game) => {
    const log = logOf(game);
    return log ? { link: game.link, log } : [];
  });
}

/** Downloads a game in the form that `nothanks review` reads. */
export function exportGame(log: GameLog): void {
  const anchor = document.createElement('a');
  anchor.href = `data:text/plain;charset=utf-8,${encodeURIComponent(writeGame(log))}`;
  anchor.download = 'no-thanks-game.txt';
  anchor.click();
}
