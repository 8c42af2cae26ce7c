import type { Action } from '../../env/action.js';
import { hasNext, Session, YOU } from '../session.js';
import { type Deal, linkOf } from './link.js';
import { type Host, OpenGame } from './open-game.js';
import { Save } from './storage.js';

/** How long the person's next move waits, so that they see a new card first and a double click counts once. */
const HOLD_MS = 600;

/** Games against agents, each from its first move to its review. It saves every move as it is made. */
export class DealtGame extends OpenGame {
  readonly log: Session;
  finished: boolean;
  /** Only the first part of its save was a legal game. */
  readonly damaged: boolean;
  private holding?: ReturnType<typeof setTimeout>;

  /** It goes on from its save. Each `replay` of a deal has a save of its own. */
  constructor(
    readonly deal: Deal,
    host: Host,
    replay?: number,
  ) {
    super(new Save(linkOf(deal, replay)), host);
    this.log = new Session(deal);
    this.damaged = !this.log.replay(this.save.moves ?? '');
    this.finished = this.log.game.over;
  }

  /** It is the person's turn, and they have seen the card. */
  get ready(): boolean {
    return this.log.yourTurn && this.holding === undefined;
  }

  /** Plays on until it is the person's turn, or the game is over and reviewed. */
  resume(): void {
    this.record(this.log.letters);
    this.attempt(async () => {
      await this.playOpponents();
      if (this.log.game.over) await this.finish();
    });
  }

  /** The person's move. Out of turn, or a pass with no chips, it does nothing. */
  play(action: Action, by: 'key' | 'button'): void {
    if (!this.ready || !this.log.game.legalActions().includes(action) || !this.isCurrent()) return;
    // Opponents who do not pause have the card back before a double click's second half.
    if (by === 'button') this.hold();
    this.host.recovered();
    this.move(action);
    this.resume();
  }

  next(): void {
    if (!hasNext(this.log) || !this.isCurrent()) return;
    this.log.next();
    this.finished = false;
    this.host.recovered();
    this.resume();
    this.host.changed();
  }

  override askHint(): void {
    if (this.log.yourTurn) super.askHint();
  }

  private async playOpponents(): Promise<void> {
    const { log, host } = this;
    const { game } = log;
    while (!game.over && !log.yourTurn) {
      const choice = game.table.forced
        ? Promise.resolve<Action>('take')
        : host.act(game.position(), log.agent, log.moveSeed);
      const [action] = await Promise.all([choice, host.pause()]);
      await host.inView();
      if (!this.isCurrent()) return;
      this.move(action);
    }
  }

  private async finish(): Promise<void> {
    if (!this.finished) await this.host.pause();
    if (this.left) return;
    this.finished = true;
    this.reviewSeat(YOU);
  }

  private move(action: Action): void {
    const move = this.log.play(action);
    this.record(this.log.letters);
    if (action === 'take') this.hold();
    this.host.changed(move);
  }

  private hold(): void {
    clearTimeout(this.holding);
    this.holding = setTimeout(() => {
      this.holding = undefined;
      this.host.changed();
    }, HOLD_MS);
  }
}
