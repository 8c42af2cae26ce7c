import { type Assessment, Policy } from '../../env/agent.js';
import { profilesOf } from '../../env/profiles.js';
import type { Random } from '../../env/random.js';
import type { Rules } from '../../env/rules.js';
import type { Table } from '../../env/table.js';
import { FIRST_VALUE, sigmoid, TAKE_LOGIT } from '../../models/model.js';
import type { NetworkPolicy } from '../network.js';
import { hasWinInHand } from '../solver/solver.js';
import { ENDGAME, favoursTake, Lookahead } from './lookahead.js';
import { COPY, opponentModels } from './opponent-model.js';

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
export class SearchPolicy extends Policy {
  override readonly checksum: string;
  override readonly microseconds: number;
  override readonly hasWinShares = true;

  /** The network's critic must be one of win shares. */
  constructor(
    readonly network: NetworkPolicy,
    override readonly playouts = DEFAULT_PLAYOUTS,
  ) {
    super();
    this.checksum = network.checksum;
    this.microseconds = 2 * playouts;
  }

  override checkRules(rules: Rules): string[] {
    return this.network.checkRules(rules);
  }

  override assess(tables: readonly Table[], randoms: readonly Random[]): Assessment[] {
    const moves = super.assess(tables, randoms);
    return this.network.assess(tables).map(({ winShares }, row) => ({ ...moves[row], winShares }));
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
    const root = table.clone();
    // Imagined moves teach nothing, so every line shares the profiles as they now stand.
    const profiles = (root.watcher = profilesOf(root).frozen());
    const opponents = opponentModels(table, network, profiles);
    if (!known(STRANGER_KNOWN) && opponents.some((model) => model !== COPY)) return sigmoid(logit);
    const { take, pass } = new Lookahead(root, network, opponents, random).values(this.playouts);
    return +favoursTake(table.cardsLeft, take, pass, logit);
  }
}
