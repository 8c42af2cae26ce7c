// The process in which a JavaScript file plays. It reads the file's path, and then a position a line.
import { writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { PASS, TAKE } from '../../env/action.js';
import { Random } from '../../env/random.js';
import { messageOf } from '../../input/errors.js';
import { type Bot, importBot } from './outside.js';
import type { HostReply, HostRequest } from './process-agent.js';
import { TABLE_MARK, TableReader } from './table-lines.js';

const REQUESTS = 3;
const REPLIES = 4;

function reply(message: HostReply): void {
  writeSync(REPLIES, `${JSON.stringify(message)}\n`);
}

/** At once, so that if the next move hangs, it is known to be that one. */
function answer(move: unknown): void {
  if (move === 'take' || move === TAKE) writeSync(REPLIES, 'take\n');
  else if (move === 'pass' || move === PASS) writeSync(REPLIES, 'pass\n');
  else reply({ answer: sendable(move) });
}

function giveUp(error: unknown): never {
  reply({ thrown: messageOf(error) });
  process.exit(1);
}

/** No object is an action, and JSON cannot hold them all. */
function sendable(move: unknown): unknown {
  return Object(move) === move || typeof move === 'symbol' || typeof move === 'bigint' ? {} : move;
}

process.on('uncaughtException', giveUp);
const tables = new TableReader();
let bot: Bot | undefined;
let unfinished = '';
try {
  const requests = new Socket({ fd: REQUESTS, writable: false }).setEncoding('utf8');
  for await (const text of requests as AsyncIterable<string>) {
    const lines = (unfinished + text).split('\n');
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      if (bot) {
        const [position, seed] =
          line[0] === TABLE_MARK ? tables.read(line) : (JSON.parse(line) as HostRequest);
        const move = bot(position, new Random(seed));
        answer(typeof move === 'object' ? await Promise.resolve(move) : move);
      } else {
        bot = await importBot(JSON.parse(line) as string);
        reply({});
      }
    }
  }
} catch (error) {
  giveUp(error);
}
// The bot may have left a timer.
process.exit(0);
