import { setImmediate } from 'node:timers/promises';
import type { Action } from '../../env/action.js';
import { didYouMean, quote } from '../../input/errors.js';
import { type LocalOptions, LocalSession } from '../../play/local-session.js';
import { choicesOf, hintOf, type ReviewedMove, reviewMove } from '../../play/review.js';
import { YOU } from '../../play/session.js';
import { describeHint, describeMove } from '../../play/wording.js';
import { plain } from '../print.js';
import { Keyboard } from './keyboard.js';
import { printOpening, printPosition, printReview, printScores } from './screen.js';

const COMMANDS = ['pass', 'take', 'hint', 'chips', 'quit'] as const;
const PROMPT = '[p]ass, [t]ake, [h]int, [c]hips or [q]uit? ';

export interface PlayOptions extends LocalOptions {
  readonly showChips?: boolean;
}

/** A session as questions and answers in the terminal. */
class Dialogue {
  constructor(
    private readonly session: LocalSession,
    private readonly keyboard: Keyboard,
    private showChips: boolean,
  ) {}

  /** False if the person left before the end. */
  async playGame(): Promise<boolean> {
    const { session } = this;
    while (!session.game.over) {
      if (await this.interrupted()) return false;
      const action = session.yourTurn ? await this.askMove() : undefined;
      if (action === 'quit') return false;
      const move = action ? session.play(action) : await session.playOpponent();
      console.log(plain(describeMove(move, session.names)));
    }
    return true;
  }

  async review(): Promise<void> {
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
        console.log(describeHint(hintOf(session.analyze(session.game.position()), YOU)));
      } else if (command === 'chips') {
        this.showChips = !this.showChips;
        printPosition(session, this.showChips);
      } else if (command === 'pass' && session.game.table.forced) {
        console.log('You have no chips, so you must take.');
      } else if (command) {
        return command;
      } else if (word) {
        console.log(`${quote(word)} is not a command.${word.length > 2 ? didYouMean(word, COMMANDS) : ''}`);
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
    if (await dialogue.playGame()) {
      printScores(session);
      await dialogue.review();
    } else {
      console.log(`You left the game. To play this deal again, add --seed ${session.setup.seed}.`);
    }
  } finally {
    keyboard.close();
    await session.close();
  }
}
