// The process in which a JavaScript file plays. It reads the file's path and timeout, and then a position a line.
import { Socket } from 'node:net';
import { PASS, TAKE } from '../../env/action.js';
import { Random } from '../../env/random.js';
import { messageOf } from '../../input/errors.js';
import { Replies } from './host-replies.js';
import { type Bot, importBot } from './outside.js';
import type { HostReply, HostRequest, HostSetup } from './process-agent.js';
import { TABLE_MARK, TableReader } from './table-lines.js';

const REQUESTS = 3;
const replies = new Replies();

function reply(message: HostReply): void {
  replies.send(message);
}

function answer(move: unknown): void {
  if (move === 'take' || move === TAKE) replies.addMove(true);
  else if (move === 'pass' || move === PASS) replies.addMove(false);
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

process.on('uncaughtException', giveUp).on('exit', () => replies.flush());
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
        const [path, timeout] = JSON.parse(line) as HostSetup;
        await replies.watch(timeout);
        bot = await importBot(path);
        reply({});
      }
    }
    replies.flush();
  }
} catch (error) {
  giveUp(error);
}
// The bot may have left a timer.
process.exit(0);
