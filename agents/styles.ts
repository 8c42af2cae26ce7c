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

export interface Traits extends Record<keyof typeof TRAIT_RANGES, number> {
  /** What it pays more at the start, shrinking with the deck. */
  baseEarly: number;
  /** It passes a card that touches one of its runs until the tokens come to this share of it; and more at the start. */
  greed: number;
  greedEarly: number;
}

/** A style that lacks a trait has it at 0. Spelled out, since V8 then gives all styles one fast shape. */
// oxfmt-ignore
export function noTraits(): Traits {
  return {
    base: 0, perPoint: 0, perPointEarly: 0, comfortableChips: 0, perChipShort: 0, perChipSpare: 0, perOpenNeighbour: 0,
    perLink: 0, perRivalChipShort: 0, perLead: 0, fadeCards: 0, milksUpTo: 0, rivalLimit: 0, rivalPerPoint: 0, doubt: 0,
    blunders: 0, perPointShort: 0, perPointOpen: 0, perChipBehindPace: 0, perPointSpoiled: 0,
    baseEarly: 0, greed: 0, greedEarly: 0,
  };
}

/** More than any purse or score. */
const MANY = 10_000;

const PLAIN_STYLES = 0.4;
const WIDE_STYLES = 0.7;

/** A player of a few simple traits, or of none but a limit on the price. */
function drawSimple(random: Random): Traits {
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

/** A player whose patience changes through the game, who may be greedy, milk by its rivals' prices, or watch the lead. */
function drawWide(random: Random): Traits {
  const trait = (odds: number, low: number, high: number): number =>
    random.chance(odds) ? random.between(low, high) : 0;
  // These are its ways in mid-game with a full purse, about which the other terms swing.
  const perPoint = trait(0.85, 0.3, 0.8);
  const base = random.between(-3, 14 * (1 - perPoint));
  const greed = trait(0.35, 0.05, 0.35);
  const [baseEarly, perPointEarly, perPointShort] = [
    trait(0.4, -4, 8),
    trait(0.5, -0.25, 0.3),
    trait(0.4, 0, 0.5),
  ];
  const greedEarly = greed && trait(0.5, -0.2, 0.15);
  return Object.assign(noTraits(), {
    base: base - baseEarly / 2,
    baseEarly,
    perPoint: perPoint - perPointEarly / 2 - 0.3 * perPointShort,
    perPointEarly,
    perPointShort,
    greed: greed - greedEarly / 2,
    greedEarly,
    comfortableChips: random.between(2, 14),
    perChipShort: trait(0.5, 0, 1.5),
    perChipSpare: trait(0.4, -0.6, 0.1),
    perOpenNeighbour: trait(0.3, 0, 3),
    perLink: trait(0.4, 0, 8),
    perLead: trait(0.2, -5, 5),
    fadeCards: trait(0.3, 0, 14),
    milksUpTo: random.between(-2, 8),
    rivalLimit: trait(0.55, -2, 12) || Infinity,
    rivalPerPoint: trait(0.6, 0, 0.6),
    doubt: trait(0.4, 0, 5),
    blunders: trait(0.1, 0, 0.1),
  });
}

/**
 * The traits of an everyday player. A saved environment shuffles its deck with what this leaves of `random`, so it
 * must draw as much in every release, and whatever is added draws from a fork.
 */
export function drawTraits(random: Random): Traits {
  const simple = drawSimple(random);
  const fork = random.fork();
  return fork.chance(WIDE_STYLES) ? drawWide(fork) : simple;
}

/** A scripted opponent. It takes when the price is within a limit that its traits set, unless it can milk the card. */
export class Style extends Policy {
  constructor(public traits: Traits) {
    super();
  }

  /** It settles its own doubts, so the table's temperature does not change it. */
  takeChance(table: Table, random: Random): number {
    const { doubt, blunders } = this.traits;
    if (this.wantsMore(table) || this.milks(table)) return 0;
    const room = this.limit(table) - table.price();
    const chance = doubt > 0 ? Math.min(1, Math.max(0, 0.5 + room / doubt)) : +(room >= 0);
    return +random.chance(chance + blunders * (0.5 - chance));
  }

  private wantsMore(table: Table): boolean {
    const { card, cardsLeft, player, rules } = table;
    const share = this.traits.greed + (this.traits.greedEarly * cardsLeft) / rules.played;
    return table.tokens < card * share && table.addedPoints(player) < card;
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
      ((traits.baseEarly + traits.perPointEarly * added) * cardsLeft) / table.rules.played +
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
