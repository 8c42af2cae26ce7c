// The entry point of the thread in module-thread.ts.
import { parentPort, workerData } from 'node:worker_threads';
import type { Position } from '../../env/position.js';
import { Random } from '../../env/random.js';
import { messageOf } from '../../input/errors.js';
import { type BotReply, type BotSetup, pauseClock } from './module-thread.js';
import { type Bot, importBot } from './module.js';

const { path, seed, progress } = workerData as BotSetup;
const random = new Random(seed);

async function answer(bot: Bot, positions: readonly Position[]): Promise<BotReply> {
  const answers: unknown[] = [];
  for (const position of positions) {
    Atomics.store(progress.startedAt, 0, process.hrtime.bigint());
    Atomics.store(progress.index, 0, answers.length);
    const given = await bot(position, random);
    // No object is an action, and some could not be sent.
    answers.push(Object(given) === given || typeof given === 'symbol' ? {} : given);
  }
  return { answers };
}

async function reply(work: Promise<BotReply>): Promise<void> {
  const message = await work.catch((error: unknown) => ({ thrown: messageOf(error) }));
  pauseClock(progress.startedAt);
  // The thread may be stopped right after this reply, and what the bot printed last matters most.
  for (const stream of [process.stdout, process.stderr]) {
    if (stream.writableLength > 0) await new Promise((flushed) => stream.write('', flushed));
  }
  parentPort?.postMessage(message);
}

await reply(
  importBot(path).then((bot) => {
    parentPort?.on('message', (json: string) => void reply(answer(bot, JSON.parse(json) as Position[])));
    return { answers: [] };
  }),
);
