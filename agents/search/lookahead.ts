import type { Random } from '../../env/random.js';
import type { Table } from '../../env/table.js';
import { FIRST_VALUE, TAKE_LOGIT } from '../../models/model.js';
import type { NetworkPolicy } from '../network.js';
import type { OpponentModel } from './opponent-model.js';

/** With fewer face-down cards than this, a line is played to the end rather than left to the critic. */
export const ENDGAME = 3;
/** Further down a line, the searcher tries both moves only where the network's logit is within this of even. */
const DOUBT = 2;
/** An opponent's move that is less likely than this is left out. */
const UNLIKELY = 0.03;
/** The win share that a move must gain for each unit of the network's logit against it. */
const TRUST = 0.005;
/** The win share that a point of final score costs: enough to break a tie, and no more. */
const POINT = 1e-9;
/** A line that is worth less than this wins on no deck. */
const LOST = 1e-6;
/** How many lines the network is asked about at once. */
const BATCH = 256;

/** Whether to take, given what the lookahead finds each move worth and the network's logit. */
export function favoursTake(cardsLeft: number, take: number, pass: number, logit: number): boolean {
  // Here the values owe nothing to the critic, and with equal win chances they differ by the score.
  if (cardsLeft === 0 || (cardsLeft < ENDGAME && Math.max(take, pass) < LOST)) return take >= pass;
  return take - pass + TRUST * logit > 0;
}

/** A way that the game may go. It owns its table, and calls `done` with its value once that is known. */
interface Line {
  readonly table: Table;
  readonly playouts: number;
  readonly done: (value: number) => void;
}

/** The tables of lines that have ended, since a new one costs as much as the network does. */
const spare: Table[] = [];

function copyOf(table: Table): Table {
  return spare.pop()?.copyFrom(table) ?? table.clone();
}

function end({ table, done }: Line, value: number): void {
  spare.push(table);
  done(value);
}

/**
 * Expectimax from one table, for its mover. Playouts are shared out over the moves and the next cards, so likely
 * lines run deeper and the work is bounded. A line that has too few for one more card ends at the searcher's next
 * choice, since only there does the critic see the opponents as it did in training.
 */
export class Lookahead {
  /** The lines that stand at a choice. The newest go first, which keeps them few. */
  private readonly waiting: Line[] = [];

  constructor(
    private readonly root: Table,
    private readonly network: NetworkPolicy,
    private readonly opponents: readonly OpponentModel[],
    private readonly random: Random,
  ) {}

  /** How much of the win the mover can expect after each move. */
  values(playouts: number): { take: number; pass: number } {
    let values = { take: 0, pass: 0 };
    this.fork(copyOf(this.root), playouts, 0.5, (take, pass) => (values = { take, pass }));
    while (this.waiting.length > 0) {
      const lines = this.waiting.splice(-BATCH);
      const estimates = this.network.readRows(
        lines.map(({ table }) => table),
        (outputs, at) => ({ logit: outputs[at + TAKE_LOGIT], value: outputs[at + FIRST_VALUE] }),
      );
      lines.forEach((line, row) => {
        const { logit, value } = estimates[row];
        if (line.table.player === this.root.player) this.ownChoice(line, logit, value);
        else this.opponentsChoice(line, logit);
      });
    }
    return values;
  }

  /** Tries both moves, with the share `taking` of the playouts for the take. */
  private fork(
    table: Table,
    playouts: number,
    taking: number,
    done: (take: number, pass: number) => void,
  ): void {
    const values = [0, 0];
    let known = 0;
    const note =
      (move: number) =>
      (value: number): void => {
        values[move] = value;
        if (++known === 2) done(values[0], values[1]);
      };
    this.take({ table: copyOf(table), playouts: taking * playouts, done: note(0) });
    this.pass({ table, playouts: (1 - taking) * playouts, done: note(1) });
  }

  private pass(line: Line): void {
    line.table.pass();
    this.goOn(line);
  }

  private take(line: Line): void {
    const { table, playouts, done } = line;
    table.take();
    if (table.over)
      return end(line, table.winShare(this.root.player) - POINT * table.score(this.root.player));
    const { unseen, unseenCount } = table;
    const cards = Math.max(1, Math.min(unseenCount, Math.floor(playouts)));
    // Every unseen card if there are playouts enough, or else some that are evenly spread.
    const offset = cards < unseenCount ? this.random.next() : 0;
    let [total, known] = [0, 0];
    const add = (value: number): void => {
      total += value;
      if (++known === cards) done(total / cards);
    };
    for (let index = 0; index < cards; index++) {
      const flipped = index < cards - 1 ? copyOf(table) : table;
      flipped.flip(unseen[Math.floor(((index + offset) * unseenCount) / cards)]);
      this.goOn({ table: flipped, playouts: playouts / cards, done: add });
    }
  }

  private goOn(line: Line): void {
    if (line.table.forced) this.take(line);
    else this.waiting.push(line);
  }

  private ownChoice(line: Line, logit: number, value: number): void {
    const { table, playouts, done } = line;
    const { cardsLeft, unseenCount } = table;
    if (playouts < unseenCount && cardsLeft >= ENDGAME && cardsLeft < this.root.cardsLeft)
      return end(line, value);
    if (cardsLeft > 0 && (Math.abs(logit) > DOUBT || playouts < 2 * unseenCount))
      return logit > 0 ? this.take(line) : this.pass(line);
    this.fork(table, playouts, 0.5, (take, pass) =>
      done(favoursTake(cardsLeft, take, pass, logit) ? take : pass),
    );
  }

  private opponentsChoice(line: Line, logit: number): void {
    const { table, playouts, done } = line;
    const chance = this.opponents[table.player](table, logit);
    const rarer = Math.min(chance, 1 - chance);
    if (rarer >= UNLIKELY && rarer * playouts >= 1)
      return this.fork(table, playouts, chance, (take, pass) => done(chance * take + (1 - chance) * pass));
    const takes = rarer < UNLIKELY ? chance > 0.5 : this.random.chance(chance);
    return takes ? this.take(line) : this.pass(line);
  }
}
