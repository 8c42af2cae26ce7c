import { createInterface } from 'node:readline';
import { setImmediate } from 'node:timers/promises';
import type { Action } from '../../env/action.js';
import { didYouMean, quote } from '../../input/errors.js';
import { type LocalOptions, LocalSession } from '../../play/local-session.js';
import { choicesOf, hintOf, type ReviewedMove, reviewMove } from '../../play/review.js';
import { hasNext, YOU } from '../../play/session.js';
import { describeHint, describeMove } from '../../play/wording.js';
import { say } from '../print.js';
import { printOpening, printPosition, printReview, printScores, printStakes } from './screen.js';

const COMMANDS = ['pass', 'take', 'hint', 'chips', 'quit'] as const;
const PROMPT = '[p]ass, [t]ake, [h]int, [c]hips or [q]uit? ';

export interface PlayOptions extends LocalOptions {
  readonly showChips?: boolean;
}

/** Lines from a terminal or a pipe. Ctrl-C and the end of the input both end them. */
class Keyboard {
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
    if (line === undefined || !process.stdin.isTTY) say((line ?? '').slice(0, 60));
    return line;
  }

  close(): void {
    process.off('SIGINT', this.interrupt);
    this.reader.close();
    // An open pipe would keep the process alive.
    process.stdin.destroy();
  }
}

/** A session as questions and answers in the terminal. */
class Dialogue {
  constructor(
    private readonly session: LocalSession,
    private readonly keyboard: Keyboard,
    private showChips: boolean,
  ) {}

  /** Plays game after game. False if the person left in the middle of one. */
  async play(): Promise<boolean> {
    const { session } = this;
    for (;;) {
      printStakes(session);
      if (!(await this.playGame())) return false;
      printScores(session);
      await this.review();
      if (!hasNext(session) || !(session.series || (await this.wantsAnother()))) return true;
      session.next();
    }
  }

  /** At a keyboard a slip is asked again. From a pipe, it is a move that was left over. */
  private async wantsAnother(): Promise<boolean> {
    if (await this.interrupted()) return false;
    say('');
    for (;;) {
      const word = ((await this.keyboard.ask('Another game? [y]es or [n]o? ')) ?? 'no').trim();
      if (/^y(?:es)?$/i.test(word)) return true;
      if (/^(?:no?|q(?:uit)?)$/i.test(word) || !process.stdin.isTTY) return false;
    }
  }

  private async playGame(): Promise<boolean> {
    const { session } = this;
    while (!session.game.over) {
      if (await this.interrupted()) return false;
      const action = session.yourTurn ? await this.askMove() : undefined;
      if (action === 'quit') return false;
      const move = action ? session.play(action) : await session.playOpponent();
      say(describeMove(move, session.names));
    }
    return true;
  }

  private async review(): Promise<void> {
    const { session } = this;
    const review: ReviewedMove[] = [];
    for (const choice of choicesOf(session, YOU)) {
      if (await this.interrupted()) return;
      review.push(reviewMove(choice, session.analyze(choice.position)));
    }
    printReview(session, YOU, review);
  }

  /** Agents think without yielding, so Ctrl-C is only heard if the event loop gets a turn. */
  private async interrupted(): Promise<boolean> {
    await setImmediate();
    return this.keyboard.interrupted;
  }

  private async askMove(): Promise<Action | 'quit'> {
    const { session } = this;
    printPosition(session, this.showChips);
    for (;;) {
      const word = ((await this.keyboard.ask(PROMPT)) ?? 'quit').trim().toLowerCase();
      const command = COMMANDS.find((known) => word === known || word === known[0]);
      if (command === 'hint') {
        const position = session.game.position();
        say(describeHint(hintOf(session.analyze(position), position)));
      } else if (command === 'chips') {
        this.showChips = !this.showChips;
        printPosition(session, this.showChips);
      } else if (command === 'pass' && session.game.table.forced) {
        say('You have no chips, so you must take.');
      } else if (command) {
        return command;
      } else if (word) {
        say(`${quote(word)} is not a command.${word.length > 2 ? didYouMean(word, COMMANDS) : ''}`);
      }
    }
  }
}

export async function playInTerminal(options: PlayOptions): Promise<void> {
  const session = await LocalSession.open(options);
  const keyboard = new Keyboard();
  try {
    const dialogue = new Dialogue(session, keyboard, options.showChips ?? false);
    printOpening(session);
    if (!(await dialogue.play()))
      say(`You left the game. To play this deal again, add --seed ${session.setup.seed}.`);
  } finally {
    keyboard.close();
    await session.close();
  }
}
