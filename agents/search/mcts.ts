import { decide, Policy } from '../../env/agent.js';
import { Random } from '../../env/random.js';
import { MAX_PLAYERS } from '../../env/rules.js';
import type { Table } from '../../env/table.js';
import { advicePolicy } from '../baselines.js';
import { hasWinInHand } from '../solver/solver.js';

/** Makes a move in an imagined game, where the card after a take is drawn from the unseen ones. */
export function imagineMove(table: Table, take: boolean, cards: Random): void {
  if (!take) return table.pass();
  table.take();
  if (table.cardsLeft > 0) table.flip(table.unseen[cards.below(table.unseenCount)]);
}

/**
 * Has `policy` play every seat to the end of an imagined game. The cards have a generator of their own, so that two
 * playouts from one seed meet the same deck whatever the players do.
 */
export function playOut(table: Table, policy: Policy, cards: Random, choices: Random): void {
  while (!table.over) imagineMove(table, decide(policy, table, choices), cards);
}

/** If one limit on the price explains all of a seat's moves: it is at least `paid`, and less than `refused`. */
function fixedLimit(table: Table, seat: number): { paid: number; refused: number } | undefined {
  const habits = table.habits[seat];
  if (habits.passes === 0) return undefined;
  const refused = habits.cheapestPassed;
  // A player who has taken nothing freely is expected to take a gift, unless they have passed one.
  const paid = habits.freeTakes > 0 ? habits.dearestTaken : Math.min(0, refused - 1);
  return paid < refused ? { paid, refused } : undefined;
}

/**
 * The players of a playout. They follow the four tips, except that an opponent whose moves so far all fit one
 * limit on the price may be imagined to keep to such a limit.
 */
class ImaginedPlayers extends Policy {
  /** By seat: the highest price that it pays, or NaN if it follows the tips. */
  private readonly limits = new Float64Array(MAX_PLAYERS).fill(NaN);

  /** Draws a limit, or none, for each of the mover's opponents. */
  draw(table: Table, random: Random): void {
    this.limits.fill(NaN);
    if (!table.hasHistory) return;
    for (let turn = 1; turn < table.players; turn++) {
      const seat = table.seatAfter(table.player, turn);
      const range = fixedLimit(table, seat);
      // Each free take that fits a fixed limit makes it likelier.
      if (range && random.chance(1 - 1 / (2 + table.habits[seat].freeTakes)))
        this.limits[seat] = random.between(range.paid, range.refused);
    }
  }

  takeChance(table: Table, random: Random): number {
    const limit = this.limits[table.player];
    return Number.isNaN(limit) ? advicePolicy.takeChance(table, random) : +(table.price() <= limit);
  }
}

export const DEFAULT_PLAYOUTS = 1000;
export const MAX_PLAYOUTS = 100_000;

const EXPLORATION = 0.15;
/** A choice follows the tips until it has come up this often. Trying both moves sooner only adds noise. */
const WARM_UP = 24;
/** The lead, in points, that counts as nearly three quarters of a win. */
const SOFTNESS = 8;

/** One of the searcher's choices. The arrays are by action: pass, then take. */
class Choice {
  readonly visits = [0, 0];
  readonly totals = [0, 0];
  private readonly children = new Map<number, Choice>();

  /** The searcher's next choice, which is told apart by the move that led to it and by what is on offer. */
  child(take: boolean, table: Table): Choice {
    const key = 2 * (64 * (64 * table.tokens + table.card) + table.cardsLeft) + +take;
    let child = this.children.get(key);
    if (!child) this.children.set(key, (child = new Choice()));
    return child;
  }

  get count(): number {
    return this.visits[0] + this.visits[1];
  }

  /** UCB1. */
  bound(action: number): number {
    const visits = this.visits[action];
    if (visits === 0) return Infinity;
    return this.totals[action] / visits + EXPLORATION * Math.sqrt(Math.log(this.count) / visits);
  }
}

/** A win share with soft edges. A near miss tells the search more than a 0 does, except when the end is in sight. */
function softWinShare(table: Table, seat: number, softness: number): number {
  let total = 0;
  for (let other = 0; other < table.players; other++)
    total += Math.exp((table.score(seat) - table.score(other)) / softness);
  return 1 / total;
}

/**
 * Monte Carlo tree search on public information. The tree holds the searcher's own choices, while the next card
 * and the opponents' moves are drawn. Both moves at the root are tried on the same decks against the same players.
 */
export class MctsPolicy extends Policy {
  private readonly players = new ImaginedPlayers();
  private readonly cards = new Random(0);
  private readonly choices = new Random(0);
  override readonly microseconds: number;

  constructor(override readonly playouts = DEFAULT_PLAYOUTS) {
    super();
    this.microseconds = 2 * playouts;
  }

  takeChance(table: Table, random: Random): number {
    // A soft win share would stake a certain win on a wider lead.
    if (hasWinInHand(table)) return 1;
    const root = new Choice();
    const scratch = table.clone();
    const seed = random.below(2 ** 31);
    const softness = Math.min(SOFTNESS, 0.5 + table.cardsLeft);
    for (let pair = 0; 2 * pair < this.playouts; pair++) {
      this.choices.reseed(seed, 'agent', pair);
      this.players.draw(table, this.choices);
      for (let action = 0; action < 2; action++) {
        this.cards.reseed(seed, 'deal', pair);
        this.descend(root, action === 1, scratch.copyFrom(table), softness);
      }
    }
    return +(root.totals[1] >= root.totals[0]);
  }

  /** Plays one game on from `choice`, and returns what it was worth to the searcher. */
  private descend(choice: Choice, take: boolean, table: Table, softness: number): number {
    const { players, cards, choices } = this;
    const searcher = table.player;
    imagineMove(table, take, cards);
    while (!table.over && (table.player !== searcher || table.forced))
      imagineMove(table, decide(players, table, choices), cards);

    let reward: number;
    if (table.over || choice.count < WARM_UP) {
      playOut(table, players, cards, choices);
      reward = softWinShare(table, searcher, softness);
    } else {
      const next = choice.child(take, table);
      const takeNext = next.count < WARM_UP ? decide(players, table, choices) : next.bound(1) > next.bound(0);
      reward = this.descend(next, takeNext, table, softness);
    }
    choice.visits[+take]++;
    choice.totals[+take] += reward;
    return reward;
  }
}
