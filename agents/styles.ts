import { Policy } from '../env/agent.js';
import { lower, within } from '../env/encoders/encoder.js';
import type { Random } from '../env/random.js';
import { type Table, UNSEEN } from '../env/table.js';

/** A style's traits, each with the range that evolution searches. Stored genes are in this order, so add at the end. */
export const TRAIT_RANGES = {
  /** The highest price that it pays, before all that follows. */
  base: [-8, 12],
  /** For each point that the card adds; and as much again at the start, shrinking with the deck. */
  perPoint: [0, 0.85],
  perPointEarly: [-0.3, 0.5],
  /** For each chip under and over the number that it is comfortable with. */
  comfortableChips: [2, 16],
  perChipShort: [0, 2.5],
  perChipSpare: [-1, 0.2],
  /** For each neighbour of the card that may still turn up, and each that would link it to the hand. */
  perOpenNeighbour: [0, 4],
  perLink: [0, 10],
  /** For each chip under four of the poorest rival, if that one will run out first. */
  perRivalChipShort: [-4, 1],
  /** For a lead of 32 points over the best rival, and in proportion for less. */
  perLead: [-6, 6],
  /** The limit shrinks to nothing over this many last cards. */
  fadeCards: [0, 16],
  /** It sends a card of up to this price round again, unless a rival might take it. */
  milksUpTo: [-2, 14],
  /** It expects a rival to pay this, and so much for each point that the card adds to their hand. */
  rivalLimit: [-4, 16],
  rivalPerPoint: [0, 0.8],
  /** The width, in points, of the band in which it is undecided. */
  doubt: [0, 3],
  /** The share of its moves that a coin decides. */
  blunders: [0, 0],
  /** For each point that the card adds: with an empty purse, and for each neighbour that may still turn up. */
  perPointShort: [0, 0.8],
  perPointOpen: [0, 0.3],
  /** For each chip that it lacks to have one for every second card to come. */
  perChipBehindPace: [0, 1.5],
  /** For each point that the card would save the rival who wants it most. */
  perPointSpoiled: [0, 0.5],
} as const;

export type Traits = Record<keyof typeof TRAIT_RANGES, number>;

/** A style that lacks a trait has it at 0. Spelled out, since V8 then gives all styles one fast shape. */
// oxfmt-ignore
export function noTraits(): Traits {
  return {
    base: 0, perPoint: 0, perPointEarly: 0, comfortableChips: 0, perChipShort: 0, perChipSpare: 0, perOpenNeighbour: 0,
    perLink: 0, perRivalChipShort: 0, perLead: 0, fadeCards: 0, milksUpTo: 0, rivalLimit: 0, rivalPerPoint: 0, doubt: 0,
    blunders: 0, perPointShort: 0, perPointOpen: 0, perChipBehindPace: 0, perPointSpoiled: 0,
  };
}

/** More than any purse or score. */
const MANY = 10_000;

const PLAIN_STYLES = 0.4;

/** The traits of an everyday player. */
export function drawTraits(random: Random): Traits {
  const plain = random.chance(PLAIN_STYLES);
  const trait = (odds: number, low: number, high: number): number =>
    !plain && random.chance(odds) ? random.between(low, high) : 0;
  const perPoint = trait(0.6, 0.1, 0.75);
  return Object.assign(noTraits(), {
    perPoint,
    perChipShort: trait(0.7, 0.2, 2.2),
    comfortableChips: random.between(3, 13),
    base: plain ? random.between(-2, 19) : random.between(-3, 15 - 17 * perPoint),
    perOpenNeighbour: trait(0.3, 0, 3),
    fadeCards: trait(0.6, 1, 16),
    rivalLimit: trait(0.6, 2, 20) || Infinity,
    doubt: trait(0.4, 0, 8),
    blunders: trait(0.15, 0, 0.15),
    milksUpTo: 2,
  });
}

/** A scripted opponent. It takes when the price is within a limit that its traits set, unless it can milk the card. */
export class Style extends Policy {
  constructor(public traits: Traits) {
    super();
  }

  /** It settles its own doubts, so the table's temperature does not change it. */
  takeChance(table: Table, random: Random): number {
    const { doubt, blunders } = this.traits;
    if (this.milks(table)) return 0;
    const room = this.limit(table) - table.price();
    const chance = doubt > 0 ? Math.min(1, Math.max(0, 0.5 + room / doubt)) : +(room >= 0);
    return +random.chance(chance + blunders * (0.5 - chance));
  }

  private milks(table: Table): boolean {
    const { milksUpTo, rivalLimit, rivalPerPoint } = this.traits;
    if (table.price() > milksUpTo || table.chips[table.player] <= 1) return false;
    for (let turn = 1; turn < table.players; turn++) {
      const rival = table.seatAfter(table.player, turn);
      const tempting = rivalLimit + rivalPerPoint * Math.max(0, table.addedPoints(rival));
      if (table.chips[rival] === 0 || table.price(rival) - turn <= tempting) return false;
    }
    return true;
  }

  private limit(table: Table): number {
    const { traits } = this;
    const { card, cardsLeft, owner, player } = table;
    const chips = table.chips[player];
    const added = Math.max(0, table.addedPoints(player));
    const openBelow = owner[card - 1] === UNSEEN;
    const openAbove = owner[card + 1] === UNSEEN;
    const links = +(openBelow && owner[card - 2] === player) + +(openAbove && owner[card + 2] === player);
    let rivalChips = MANY;
    let rivalScore = MANY;
    let rivalAdded = card;
    for (let turn = 1; turn < table.players; turn++) {
      const rival = table.seatAfter(player, turn);
      rivalChips = lower(rivalChips, table.chips[rival]);
      rivalScore = lower(rivalScore, table.score(rival));
      rivalAdded = lower(rivalAdded, table.addedPoints(rival));
    }
    const limit =
      traits.base +
      traits.perPoint * added +
      traits.perChipShort * Math.max(0, traits.comfortableChips - chips) +
      traits.perOpenNeighbour * (+openBelow + +openAbove - 1) +
      (traits.perPointEarly * added * cardsLeft) / table.rules.played +
      traits.perChipSpare * Math.max(0, chips - traits.comfortableChips) +
      (traits.perPointShort * added) / (1 + chips / 4) +
      traits.perPointOpen * added * (+openBelow + +openAbove) +
      traits.perChipBehindPace * Math.max(0, cardsLeft / 2 - chips) +
      traits.perPointSpoiled * (card - rivalAdded) +
      traits.perLink * links +
      traits.perRivalChipShort * (rivalChips < chips ? Math.max(0, 4 - rivalChips) : 0) +
      traits.perLead * (within(rivalScore - table.score(player), 32) / 32);
    return cardsLeft < traits.fadeCards ? (limit * cardsLeft) / traits.fadeCards : limit;
  }
}

/** The agent `styles`. Where it is asked about positions and not seated for games, each move has a style of its own. */
export class Styles extends Policy {
  override seated(random: Random): Policy {
    return new Style(drawTraits(random));
  }

  takeChance(table: Table, random: Random): number {
    return this.seated(random).takeChance(table, random);
  }
}
