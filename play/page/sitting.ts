import type { Analysis } from '../../agents/advice/analysis.js';
import type { Action } from '../../env/action.js';
import type { Position } from '../../env/position.js';
import { type Hint, hintOf, type ReviewedMove, reviewMoves } from '../review.js';
import { type Move, Session } from '../session.js';
import { type Deal, linkOf } from './link.js';
import { saveGame } from './storage.js';

/** What a sitting needs from the page around it. */
export interface Host {
  act(position: Position, agent: string, seed: number): Promise<Action>;
  analyze(position: Position): Promise<Analysis>;
  /** Resolves when the last move has been on show for long enough. */
  pause(): Promise<void>;
  changed(move?: Move): void;
  failed(error: unknown, retry: () => void): void;
}

/** One deal on the page, from its first move to its review. It saves every move as it is made. */
export class Sitting {
  readonly match: Session;
  hint?: Hint | 'pending';
  readonly review: ReviewedMove[] = [];
  /** The last move has been shown, so the results may take the table's place. */
  finished: boolean;
  reviewed = false;
  private left = false;

  constructor(
    readonly deal: Deal,
    moves: string,
    private readonly host: Host,
  ) {
    this.match = new Session(deal, moves);
    this.finished = this.match.game.over;
  }

  /** Plays on until it is the person's turn, or the game is over and reviewed. */
  resume(): void {
    this.save();
    this.attempt(async () => {
      await this.playOpponents();
      if (this.match.game.over) await this.finish();
    });
  }

  /** Replies that are still on their way will be ignored. */
  leave(): void {
    this.left = true;
  }

  /** The person's move. Out of turn, or a pass with no chips, it does nothing. */
  play(action: Action): void {
    if (!this.match.yourTurn || !this.match.game.legalActions().includes(action)) return;
    this.move(action);
    this.resume();
  }

  askHint(): void {
    const { match, host } = this;
    if (!match.yourTurn || this.hint) return;
    const asked = match.moves.length;
    this.hint = 'pending';
    host.changed();
    const current = (): boolean => !this.left && match.moves.length === asked;
    host.analyze(match.game.position()).then(
      (analysis) => {
        if (!current()) return;
        this.hint = hintOf(analysis);
        host.changed();
      },
      (error: unknown) => {
        if (!current()) return;
        this.hint = undefined;
        host.failed(error, () => this.askHint());
      },
    );
  }

  private attempt(work: () => Promise<void>): void {
    work().catch((error: unknown) => {
      if (!this.left) this.host.failed(error, () => this.attempt(work));
    });
  }

  private async playOpponents(): Promise<void> {
    const { match, host } = this;
    const { game } = match;
    while (!game.over && !match.yourTurn) {
      const choice = game.table.forced
        ? Promise.resolve<Action>('take')
        : host.act(game.position(), match.agent, match.moveSeed);
      const [action] = await Promise.all([choice, host.pause()]);
      if (this.left) return;
      this.move(action);
    }
  }

  private async finish(): Promise<void> {
    const { match, host, review } = this;
    if (!this.finished) await host.pause();
    if (this.left) return;
    this.finished = true;
    host.changed();
    for await (const move of reviewMoves(match, (position) => host.analyze(position), review.length)) {
      if (this.left) return;
      review.push(move);
      host.changed();
    }
    this.reviewed = true;
    host.changed();
  }

  private move(action: Action): void {
    const move = this.match.play(action);
    this.hint = undefined;
    this.save();
    this.host.changed(move);
  }

  private save(): void {
    saveGame(linkOf(this.deal), this.match.game.save().moves);
  }
}
