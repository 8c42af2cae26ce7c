import { isInputError } from '../../input/errors.js';
import { writeGame } from '../notation.js';
import type { Entry, Scoresheet } from '../scoresheet.js';
import { sentence } from '../wording.js';
import { type Host, OpenGame } from './open-game.js';
import type { Save } from './storage.js';

/** A game with real cards, as somebody at the table enters it. */
export class RealGame extends OpenGame {
  /** Why the last entry was refused. */
  refusal?: string;
  /** The sheet before each entry or correction that was made on this page. */
  private readonly undoable: Scoresheet[] = [];

  /** If the game is a correction of another, `goBack` opens that. */
  constructor(
    public log: Scoresheet,
    save: Save,
    host: Host,
    private readonly goBack?: () => void,
  ) {
    super(save, host);
  }

  get finished(): boolean {
    return this.log.table.over;
  }

  get canUndo(): boolean {
    return this.undoable.length > 0 || this.goBack !== undefined || this.log.undone() !== this.log;
  }

  resume(): void {
    this.record(writeGame(this.log));
    if (this.finished) this.reviewSeat(0);
    else this.host.changed();
  }

  /** Turns a card up, puts tokens on it, or gives it to its taker. */
  enter(entry: Entry): void {
    // The tokens can be set again at a tap, so Undo skips them.
    const isTokens = this.log.faceUp !== undefined && entry.taker === undefined;
    this.change(() => this.log.with(entry), !isTokens);
  }

  next(): void {
    this.change(() => this.log.next(), true);
  }

  mend(sheet: Scoresheet): void {
    this.change(() => sheet, true);
  }

  refuse(problem: string): void {
    this.refusal = problem;
    this.host.changed();
  }

  undo(): void {
    if (this.goBack && this.undoable.length === 0) this.goBack();
    else if (this.canUndo) this.change(() => this.undoable.pop() ?? this.log.undone(), false);
  }

  override askHint(): void {
    if (this.log.faceUp) super.askHint();
  }

  private change(next: () => Scoresheet, isStep: boolean): void {
    if (!this.isCurrent()) return;
    const before = this.log;
    try {
      this.log = next();
    } catch (error) {
      if (!isInputError(error)) throw error;
      return this.refuse(sentence(error.message));
    }
    if (isStep) this.undoable.push(before);
    this.refusal = undefined;
    this.host.recovered();
    this.resume();
  }
}
