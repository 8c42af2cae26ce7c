import type { Action } from '../../env/action.js';
import { Session, YOU } from '../session.js';
import { type Deal, linkOf } from './link.js';
import { type Host, OpenGame } from './open-game.js';
import { Save } from './storage.js';

/** How long a new card takes to turn up and be read. The taker moves again, so a second press would take it unseen. */
const TURN_UP_MS = 600;

/** A game against agents, from its first move to its review. It saves every move as it is made. */
export class DealtGame extends OpenGame {
  readonly log: Session;
  finished: boolean;
  /** Only the first part of its save was a legal game. */
  readonly damaged: boolean;
  private turningUp?: ReturnType<typeof setTimeout>;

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
    return this.log.yourTurn && this.turningUp === undefined;
  }

  /** Plays on until it is the person's turn, or the game is over and reviewed. */
  resume(): void {
    this.record(this.log.game.save().moves);
    this.attempt(async () => {
      await this.playOpponents();
      if (this.log.game.over) await this.finish();
    });
  }

  /** The person's move. Out of turn, or a pass with no chips, it does nothing. */
  play(action: Action): void {
    if (!this.ready || !this.log.game.legalActions().includes(action) || !this.isCurrent()) return;
    this.host.recovered();
    this.move(action);
    this.resume();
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
    this.record(this.log.game.save().moves);
    if (action === 'take') this.turnUp();
    this.host.changed(move);
  }

  private turnUp(): void {
    clearTimeout(this.turningUp);
    this.turningUp = setTimeout(() => {
      this.turningUp = undefined;
      this.host.changed();
    }, TURN_UP_MS);
  }
}
