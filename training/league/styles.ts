import { comesBack } from '../../agents/baselines.js';
import type { Policy } from '../../env/agent.js';
import type { Random } from '../../env/random.js';
import { type Table, UNSEEN } from '../../env/table.js';

const PLAIN_STYLES = 0.4;

/**
 * A scripted opponent with a taste of its own. It takes when the price is within a limit, which may rise with the
 * card, with a shortage of chips and with the promise of a run, and may fade as the deck runs out.
 */
export class Style implements Policy {
  private readonly base: number;
  private readonly perPoint: number;
  private readonly perChipShort: number;
  private readonly comfortableChips: number;
  private readonly perOpenNeighbour: number;
  /** The limit shrinks to nothing over this many last cards. */
  private readonly fadeCards: number;
  /** It sends a wanted card round again if the others would pay more than this for it. */
  private readonly milksAbove: number;
  /** The width, in points, of the band in which it is undecided. */
  private readonly doubt: number;
  private readonly blunders: number;

  constructor(random: Random) {
    const plain = random.chance(PLAIN_STYLES);
    const trait = (odds: number, low: number, high: number): number =>
      !plain && random.chance(odds) ? random.between(low, high) : 0;
    this.perPoint = trait(0.6, 0.1, 0.75);
    this.perChipShort = trait(0.7, 0.2, 2.2);
    this.comfortableChips = random.between(3, 13);
    this.base = plain ? random.between(-2, 19) : random.between(-3, 15 - 17 * this.perPoint);
    this.perOpenNeighbour = trait(0.3, 0, 3);
    this.fadeCards = trait(0.6, 1, 16);
    this.milksAbove = trait(0.6, 2, 20) || Infinity;
    this.doubt = trait(0.4, 0, 8);
    this.blunders = trait(0.15, 0, 0.15);
  }

  /** It settles its own doubts, so the table's temperature does not change it. */
  takeChance(table: Table, random: Random): number {
    const price = table.price();
    if (price <= 2 && table.chips[table.player] > 1 && comesBack(table, this.milksAbove)) return 0;
    const room = this.limit(table) - price;
    const chance = this.doubt > 0 ? Math.min(1, Math.max(0, 0.5 + room / this.doubt)) : +(room >= 0);
    return +random.chance(chance + this.blunders * (0.5 - chance));
  }

  private limit(table: Table): number {
    const { card, cardsLeft, owner, player } = table;
    const open = Number(owner[card - 1] === UNSEEN) + Number(owner[card + 1] === UNSEEN);
    const limit =
      this.base +
      this.perPoint * Math.max(0, table.addedPoints(player)) +
      this.perChipShort * Math.max(0, this.comfortableChips - table.chips[player]) +
      this.perOpenNeighbour * (open - 1);
    return cardsLeft < this.fadeCards ? (limit * cardsLeft) / this.fadeCards : limit;
  }
}
