// The replies of a file's process. A write costs more than a quick bot's move, so moves go out many at a time. If the
// bot then hangs, a second thread sends the moves before that one, so that the right position gets the blame.
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { parentPort, Worker, workerData } from 'node:worker_threads';

const REPLIES = 4;
/** No move waits for others longer than this, unless the next one is slow. */
const HOLD_MS = 1;
const MAX_HELD = 4096;
/** How often the second thread looks, in the time that a move may take. */
const LOOKS = 20;

/** The places in the shared counters. */
const [LOCK, SENT, HELD] = [0, 1, 2];

export class Replies {
  private readonly counters: Int32Array;
  /** 1 for each take and 0 for each pass. */
  private readonly moves: Uint8Array;
  private flushedAt = 0;

  constructor(private readonly shared = new SharedArrayBuffer(12 + MAX_HELD)) {
    this.counters = new Int32Array(shared, 0, 3);
    this.moves = new Uint8Array(shared, 12);
  }

  /** Starts the second thread, for a bot that has `timeout` seconds a move. */
  async watch(timeout: number): Promise<void> {
    const watched = { shared: this.shared, ms: (1000 * timeout) / LOOKS };
    const thread = new Worker(new URL(import.meta.url), { workerData: { watched } });
    await once(thread, 'message');
    thread.unref();
  }

  addMove(take: boolean): void {
    const held = this.counters[HELD];
    this.moves[held] = take ? 1 : 0;
    Atomics.store(this.counters, HELD, held + 1);
    if (held + 1 === MAX_HELD || performance.now() - this.flushedAt > HOLD_MS) this.flush();
  }

  /** Sends any other reply, at once. */
  send(message: object): void {
    this.flush();
    writeSync(REPLIES, `${JSON.stringify(message)}\n`);
  }

  /** Only the thread that adds moves may `clear` them. */
  flush(clear = true): void {
    const { counters, moves } = this;
    while (Atomics.compareExchange(counters, LOCK, 0, 1) !== 0);
    try {
      let text = '';
      const held = Atomics.load(counters, HELD);
      while (counters[SENT] < held) text += moves[counters[SENT]++] ? 'take\n' : 'pass\n';
      if (clear) counters[SENT] = counters[HELD] = 0;
      if (text) writeSync(REPLIES, text);
    } finally {
      Atomics.store(counters, LOCK, 0);
    }
    this.flushedAt = performance.now();
  }
}

const { watched } = Object(workerData) as { watched?: { shared: SharedArrayBuffer; ms: number } };
if (watched) {
  const replies = new Replies(watched.shared);
  setInterval(() => replies.flush(false), watched.ms);
  parentPort?.postMessage('');
}
