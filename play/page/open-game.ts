import type { Analysis } from '../../agents/advice/analysis.js';
import type { Action } from '../../env/action.js';
import { type Position, positionOf } from '../../env/position.js';
import {
  choicesOf,
  type Company,
  companyOf,
  type Hint,
  hintOf,
  type ReviewedMove,
  reviewMove,
} from '../review.js';
import type { GameLog, Move } from '../session.js';
import type { Save } from './storage.js';

/** What a game needs from the page around it. */
export interface Host {
  act(position: Position, agent: string, seed: number): Promise<Action>;
  analyze(position: Position, company: Company): Promise<Analysis>;
  /** Resolves when the last move has been on show for long enough. */
  pause(): Promise<void>;
  /** Resolves when the table can be seen: its tab is in front, and no dialog covers it. */
  inView(): Promise<void>;
  changed(move?: Move): void;
  /** A failure `blocks` if the game or its review cannot go on without the retry. */
  failed(error: unknown, retry: () => void, blocks: boolean): void;
  /** Whatever last went wrong is over. */
  recovered(): void;
  /** Another tab has played on in this game. */
  overtaken(): void;
}

/** One seat's review, which fills a move at a time. */
export interface Review {
  readonly seat: number;
  readonly total: number;
  readonly moves: ReviewedMove[];
}

/** The game on the page, of either kind: its save, its hint and its review. */
export abstract class OpenGame {
  abstract readonly log: GameLog;
  /** The results have taken the table's place. */
  abstract readonly finished: boolean;
  hint?: Hint | 'pending';
  review?: Review;
  /** The person has closed the warning that it could not be saved. */
  warned = false;
  protected left = false;
  /** Counts the changes to the game, so that a late hint can be told from a current one. */
  private changes = 0;

  constructor(
    readonly save: Save,
    protected readonly host: Host,
  ) {}

  /** Takes the game up where it stands. */
  abstract resume(): void;

  /** Goes on to the next game of the series. */
  abstract next(): void;

  /** Replies that are still on their way will be ignored. */
  leave(): void {
    this.left = true;
  }

  /** Advises the player to move. */
  askHint(): void {
    if (this.hint) return;
    const { host, changes } = this;
    const position = positionOf(this.log.table);
    const current = (): boolean => !this.left && this.changes === changes;
    this.hint = 'pending';
    host.changed();
    host.analyze(position, companyOf(this.log, position.player, 'hint')).then(
      (analysis) => {
        if (!current()) return;
        this.hint = hintOf(analysis, position);
        host.recovered();
        host.changed();
      },
      (error: unknown) => {
        if (!current()) return;
        this.hint = undefined;
        host.failed(error, () => this.askHint(), false);
      },
    );
  }

  reviewSeat(seat: number): void {
    const choices = choicesOf(this.log, seat);
    const review: Review = { seat, total: choices.length, moves: [] };
    this.review = review;
    this.host.recovered();
    this.host.changed();
    this.attempt(async () => {
      for (const choice of choices.slice(review.moves.length)) {
        const analysis = await this.host.analyze(choice.position, companyOf(this.log, seat, 'review'));
        if (this.left || this.review !== review) return;
        review.moves.push(reviewMove(choice, analysis));
        this.host.changed();
      }
    });
  }

  /** Offers to do `work` again if it fails. */
  protected attempt(work: () => Promise<void>): void {
    work().catch((error: unknown) => {
      if (!this.left) this.host.failed(error, () => this.attempt(work), true);
    });
  }

  /** Whether this tab may change the game. If not, the page has moved on to what the other tab saved. */
  protected isCurrent(): boolean {
    if (!this.left && this.save.stale) this.host.overtaken();
    return !this.left;
  }

  /** Saves a change to the game, and drops the advice that it outdates. */
  protected record(moves: string): void {
    this.changes++;
    this.hint = this.review = undefined;
    this.save.write(moves);
  }
}
