// The process in which a JavaScript file plays. It reads the file's path, and then a position a line.
import { writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { Random } from '../../env/random.js';
import { messageOf } from '../../input/errors.js';
import { type Bot, importBot } from './outside.js';
import type { HostReply, HostRequest } from './process-agent.js';

const REQUESTS = 3;
const REPLIES = 4;

/** At once, so that if the next move hangs, it is known to be that one. */
function reply(message: HostReply): void {
  writeSync(REPLIES, `${JSON.stringify(message)}\n`);
}

function giveUp(error: unknown): never {
  reply({ thrown: messageOf(error) });
  process.exit(1);
}

/** No object is an action, and JSON cannot hold them all. */
function sendable(answer: unknown): unknown {
  return Object(answer) === answer || typeof answer === 'symbol' || typeof answer === 'bigint' ? {} : answer;
}

process.on('uncaughtException', giveUp);
let bot: Bot | undefined;
try {
  for await (const line of createInterface(new Socket({ fd: REQUESTS, writable: false }))) {
    let answer: unknown;
    if (bot) {
      const [position, seed] = JSON.parse(line) as HostRequest;
      answer = sendable(await bot(position, new Random(seed)));
    } else {
      bot = await importBot(JSON.parse(line) as string);
    }
    reply({ answer });
  }
} catch (error) {
  giveUp(error);
}
// The bot may have left a timer.
process.exit(0);
