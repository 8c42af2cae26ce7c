import { setImmediate } from 'node:timers/promises';
import type { Action } from '../../env/action.js';
import { didYouMean, quote } from '../../input/errors.js';
import { type LocalOptions, LocalSession } from '../../play/local-session.js';
import { hintOf, type ReviewedMove, reviewMoves } from '../../play/review.js';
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

/** A match as questions and answers in the terminal. */
class Dialogue {
  constructor(
    private readonly match: LocalSession,
    private readonly keyboard: Keyboard,
    private showChips: boolean,
  ) {}

  /** False if the person left before the end. */
  async playGame(): Promise<boolean> {
    const { match } = this;
    while (!match.game.over) {
      if (await this.interrupted()) return false;
      const action = match.yourTurn ? await this.askMove() : undefined;
      if (action === 'quit') return false;
      const move = action ? match.play(action) : await match.playOpponent();
      console.log(plain(describeMove(move, match.names)));
    }
    return true;
  }

  async review(): Promise<void> {
    const { match } = this;
    const review: ReviewedMove[] = [];
    for await (const move of reviewMoves(match, (position) => match.analyze(position))) {
      if (await this.interrupted()) return;
      review.push(move);
    }
    printReview(review, match.game.winShares()[YOU]);
  }

  /** Agents think without yielding, so Ctrl-C is only heard if the event loop gets a turn. */
  private async interrupted(): Promise<boolean> {
    await setImmediate();
    return this.keyboard.interrupted;
  }

  private async askMove(): Promise<Action | 'quit'> {
    const { match } = this;
    printPosition(match, this.showChips);
    for (;;) {
      const word = ((await this.keyboard.ask(PROMPT)) ?? 'quit').trim().toLowerCase();
      const command = COMMANDS.find((known) => word === known || word === known[0]);
      if (command === 'hint') {
        console.log(describeHint(hintOf(match.analyze(match.game.position()))));
      } else if (command === 'chips') {
        this.showChips = !this.showChips;
        printPosition(match, this.showChips);
      } else if (command === 'pass' && match.game.table.forced) {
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
  const match = await LocalSession.open(options);
  const keyboard = new Keyboard();
  try {
    const dialogue = new Dialogue(match, keyboard, options.showChips ?? false);
    printOpening(match);
    if (await dialogue.playGame()) {
      printScores(match);
      await dialogue.review();
    } else {
      console.log(`You left the game. To play this deal again, add --seed ${match.setup.seed}.`);
    }
  } finally {
    keyboard.close();
    await match.close();
  }
}
