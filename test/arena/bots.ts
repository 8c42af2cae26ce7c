import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Position } from '../../env/position.js';
import { scratch } from '../cli.js';

/** `threshold:N`, written from its definition and on positions alone. */
export function thresholdMove({ card, tokens, player, hands, chips }: Position, limit: number) {
  const hand = hands[player];
  const points = (hand.includes(card - 1) ? 0 : card) - (hand.includes(card + 1) ? card + 1 : 0);
  return chips[player] === 0 || points - tokens <= limit ? 'take' : 'pass';
}

export const taker = { name: 'taker', act: () => 'take' as const };
export const passer = { name: 'passer', act: () => 'pass' as const };

/** The position that an `AgentError` shows. */
export function shownPosition(error: Error): Position {
  return JSON.parse(error.message.split('\nposition: ')[1]);
}

export function botFile(source: string, name = 'my #1 bot.mjs') {
  const path = join(scratch(), name);
  writeFileSync(path, source);
  return path;
}

/** A program's name. `onLine` runs for each `position`, and may `answer` with `move`, which is threshold:5's. */
export function program(onLine: string) {
  const path = botFile(`
    import { spawn } from 'node:child_process';
    import { writeFileSync, writeSync } from 'node:fs';
    import { createInterface } from 'node:readline';
    ${thresholdMove.toString()}
    const answer = (text) => writeSync(1, text + '\\n');
    const state = { seen: 0, held: [] };
    createInterface(process.stdin).on('line', (line) => {
      const position = JSON.parse(line);
      const move = thresholdMove(position, 5);
      ${onLine};
    });`);
  return `exec:"${process.execPath}" "${path}"` as const;
}
