import { createInterface } from 'node:readline';
import { plain } from '../print.js';

/** Lines from a terminal or a pipe. Ctrl-C and the end of the input both end them. */
export class Keyboard {
  interrupted = false;
  private closed = false;
  private readonly terminal = process.stdin.isTTY && process.stdout.isTTY;
  private readonly reader = createInterface({
    input: process.stdin,
    output: process.stdout,
    terminal: this.terminal,
  });
  // Unlike `question`, the iterator keeps the lines that arrive before they are asked for.
  private readonly lines = this.reader[Symbol.asyncIterator]();

  private readonly interrupt = (): void => {
    this.interrupted = true;
    this.close();
  };

  constructor() {
    this.reader.on('SIGINT', this.interrupt).on('close', () => (this.closed = true));
    process.on('SIGINT', this.interrupt);
  }

  /** The next line, or undefined when there will be no more. */
  async ask(prompt: string): Promise<string | undefined> {
    if (this.closed) {
      process.stdout.write(prompt);
    } else {
      this.reader.setPrompt(prompt);
      this.reader.prompt();
    }
    const next = await this.lines.next();
    const line = next.done || this.interrupted ? undefined : next.value;
    // Nothing echoes a piped line, and the transcript reads better with it.
    if (line === undefined || !process.stdin.isTTY) console.log(plain(line ?? '').slice(0, 60));
    return line;
  }

  close(): void {
    process.off('SIGINT', this.interrupt);
    this.reader.close();
    // An open pipe would keep the process alive.
    process.stdin.destroy();
  }
}
