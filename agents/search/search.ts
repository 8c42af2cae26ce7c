import type { Policy } from '../../env/agent.js';
import type { Random } from '../../env/random.js';
import type { Rules } from '../../env/rules.js';
import type { Table } from '../../env/table.js';
import { FIRST_VALUE, sigmoid, TAKE_LOGIT } from '../../models/model.js';
import type { NetworkPolicy } from '../network.js';
import { hasWinInHand } from '../solver/solver.js';
import { COPY, fitOpponentModels, type OpponentModel } from './opponent-model.js';

/** With fewer face-down cards than this, a line is played to the end rather than left to the critic. */
const ENDGAME = 3;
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

/** Whether to take, given what the lookahead finds each move worth and the network's logit. */
function favoursTake(table: Table, take: number, pass: number, logit: number): boolean {
  // Here the values owe nothing to the critic, and with equal win chances they differ by the score.
  if (table.cardsLeft === 0 || (table.cardsLeft < ENDGAME && Math.max(take, pass) < LOST))
    return take >= pass;
  return take - pass + TRUST * logit > 0;
}

/**
 * Expectimax from one table, for its mover. Playouts are shared out over the moves and the next cards, so likely
 * lines run deeper and the work is bounded. A line that has too few for one more card ends at the searcher's next
 * choice, since only there does the critic see the opponents as it did in training.
 */
export class Lookahead {
  /** One table for each depth, so that a line allocates nothing. */
  private readonly tables: Table[] = [];

  constructor(
    private readonly root: Table,
    private readonly network: NetworkPolicy,
    private readonly opponents: readonly OpponentModel[],
    private readonly random: Random,
  ) {}

  /** How much of the win the mover can expect after each move. */
  values(playouts: number): { take: number; pass: number } {
    return {
      take: this.afterTake(this.root, playouts / 2, 0),
      pass: this.afterPass(this.root, playouts / 2, 0),
    };
  }

  private copy(table: Table, depth: number): Table {
    return (this.tables[depth] ??= table.clone()).copyFrom(table);
  }

  private afterPass(table: Table, playouts: number, depth: number): number {
    const passed = this.copy(table, depth);
    passed.pass();
    return this.value(passed, playouts, depth + 1);
  }

  private afterTake(table: Table, playouts: number, depth: number): number {
    const taken = this.copy(table, depth);
    taken.take();
    if (taken.over) return taken.winShare(this.root.player) - POINT * taken.score(this.root.player);
    const { unseen, unseenCount } = taken;
    const cards = Math.max(1, Math.min(unseenCount, Math.floor(playouts)));
    // Every unseen card if there are playouts enough, or else some that are evenly spread.
    const offset = cards < unseenCount ? this.random.next() : 0;
    let total = 0;
    for (let index = 0; index < cards; index++) {
      const flipped = this.copy(taken, depth + 1);
      flipped.flip(unseen[Math.floor(((index + offset) * unseenCount) / cards)]);
      total += this.value(flipped, playouts / cards, depth + 2);
    }
    return total / cards;
  }

  private value(table: Table, playouts: number, depth: number): number {
    if (table.forced) return this.afterTake(table, playouts, depth);
    return table.player === this.root.player
      ? this.ownChoice(table, playouts, depth)
      : this.opponentsChoice(table, playouts, depth);
  }

  private ownChoice(table: Table, playouts: number, depth: number): number {
    const { cardsLeft, unseenCount } = table;
    const outputs = this.network.evaluate(table);
    const logit = outputs[TAKE_LOGIT];
    if (playouts < unseenCount && cardsLeft >= ENDGAME && cardsLeft < this.root.cardsLeft)
      return outputs[FIRST_VALUE];
    if (cardsLeft > 0 && (Math.abs(logit) > DOUBT || playouts < 2 * unseenCount))
      return logit > 0 ? this.afterTake(table, playouts, depth) : this.afterPass(table, playouts, depth);
    const take = this.afterTake(table, playouts / 2, depth);
    const pass = this.afterPass(table, playouts / 2, depth);
    return favoursTake(table, take, pass, logit) ? take : pass;
  }

  private opponentsChoice(table: Table, playouts: number, depth: number): number {
    const chance = this.opponents[table.player](table, this.network.evaluate(table)[TAKE_LOGIT]);
    const rarer = Math.min(chance, 1 - chance);
    if (rarer >= UNLIKELY && rarer * playouts >= 1) {
      const take = this.afterTake(table, chance * playouts, depth);
      return chance * take + (1 - chance) * this.afterPass(table, (1 - chance) * playouts, depth);
    }
    const takes = rarer < UNLIKELY ? chance > 0.5 : this.random.chance(chance);
    return takes ? this.afterTake(table, playouts, depth) : this.afterPass(table, playouts, depth);
  }
}

const DEFAULT_PLAYOUTS = 4000;
/** The network's move stands unexamined when its logit is further than this from even. */
const SURE = 4;
const SURE_IN_ENDGAME = 8;
/** With less of the win than this to play for, a network's confidence says nothing of the score. */
const HOPELESS = 0.05;
/**
 * The share of the cards that must be taken before an opponent model is acted on. Sooner, looking ahead loses: any player
 * may pass for a copy for a few cards, and a stranger's habits take longer still to learn.
 */
const COPY_KNOWN = 0.25;
const STRANGER_KNOWN = 0.45;

/** A model that looks ahead when its move is in doubt, and it knows enough of its opponents to foresee theirs. */
export class SearchPolicy implements Policy {
  readonly checksum: string;
  readonly checkRules: (rules: Rules) => void;
  readonly winShares?: (table: Table) => number[];

  /** The network's critic must be one of win shares. */
  constructor(
    readonly network: NetworkPolicy,
    readonly playouts = DEFAULT_PLAYOUTS,
  ) {
    this.checksum = network.checksum;
    this.checkRules = network.checkRules;
    this.winShares = network.winShares;
  }

  takeChance(table: Table, random: Random): number {
    const { network } = this;
    const endgame = table.cardsLeft < ENDGAME;
    // Passing could only add to the margin of the win, and only if every opponent is foreseen rightly.
    if (hasWinInHand(table)) return 1;
    const { [TAKE_LOGIT]: logit, [FIRST_VALUE]: value } = network.evaluate(table);
    const sure = endgame
      ? table.cardsLeft > 0 && value > HOPELESS && Math.abs(logit) > SURE_IN_ENDGAME
      : Math.abs(logit) > SURE;
    const known = (share: number): boolean =>
      endgame || (table.hasHistory && table.takenCount >= share * table.rules.played);
    if (sure || !known(COPY_KNOWN)) return sigmoid(logit);
    const opponents = fitOpponentModels(table, network);
    if (!known(STRANGER_KNOWN) && opponents.some((model) => model !== COPY)) return sigmoid(logit);
    const { take, pass } = new Lookahead(table, network, opponents, random).values(this.playouts);
    return +favoursTake(table, take, pass, logit);
  }
}
