import { Policy } from '../../env/agent.js';
import { isSameRules } from '../../env/rules.js';
import { OUT, type Table, UNSEEN } from '../../env/table.js';
import { checkSolvable } from './budget.js';

export const OBJECTIVES = ['win', 'score'] as const;
/** What every player aims for: the highest win share and then the lowest score, or the lowest score alone. */
export type Objective = (typeof OBJECTIVES)[number];

/** What a move leads to: each seat's expected win share, then each seat's expected final score. */
export type Values = number[];

/** Both moves' values. A player with no chips has no pass. */
export interface MoveValues {
  take: Values;
  pass: Values | null;
}

const TIE = 1e-9;
const MAX_REMEMBERED = 1e6;

/** The values of a game that ends as the table stands. */
export function finalValues(table: Table): Values {
  const values = table.winShares();
  for (let seat = 0; seat < table.players; seat++) values.push(table.score(seat));
  return values;
}

/** Whether the mover wins alone by taking this card and all that follow, whichever they are. */
export function hasWinInHand(table: Table): boolean {
  const { player, players } = table;
  // A card never adds more to a hand than it would now.
  const dearest = Array.from(table.unseen.subarray(0, table.unseenCount), (card) =>
    table.addedPoints(player, card),
  )
    .toSorted((a, b) => b - a)
    .slice(0, table.cardsLeft);
  const worst = dearest.reduce((sum, added) => sum + added, table.score(player) + table.price());
  for (let turn = 1; turn < players; turn++)
    if (table.score(table.seatAfter(player, turn)) <= worst) return false;
  return true;
}

/** Whether `seat` takes, given what the two moves lead to. It takes on a tie. */
export function prefersTake(take: Values, pass: Values | null, seat: number, objective: Objective): boolean {
  if (pass === null) return true;
  const gain = take[seat] - pass[seat];
  if (objective === 'win' && Math.abs(gain) >= TIE) return gain > 0;
  const score = take.length / 2 + seat;
  return take[score] - pass[score] < TIE;
}

/** The values of the choice that `seat` has over `card`, given those of its two moves. */
export type Choose = (take: Values, pass: Values, seat: number, card: number, tokens: number) => Values;

/**
 * Backward induction over the public state. It makes and unmakes moves on the table's arrays, since copying a
 * table for each move would take most of the time.
 */
export class Induction {
  /** The values of the positions between a take and the next flip. Each comes after all that can follow it. */
  readonly memo = new Map<string, Values>();
  private readonly key: number[] = [];

  constructor(
    readonly table: Table,
    public choose: Choose,
  ) {}

  moveValues(): MoveValues {
    const { table } = this;
    const { card, tokens, player } = table;
    const take = this.afterTake(card, tokens, player);
    if (table.forced) return { take, pass: null };
    table.chips[player]--;
    const pass = this.offer(card, tokens + 1, table.seatAfter(player));
    table.chips[player]++;
    return { take, pass };
  }

  /** The values of the table, which awaits a flip, worked out afresh from those of the positions after it. */
  revalue(): Values {
    const { player } = this.table;
    return this.overFlips(player, this.keyOf(player));
  }

  /** Sets the table to a position in `memo`, without a history. */
  recall(key: string): void {
    const { table } = this;
    const { rules, players } = table;
    table.reset(rules, 0);
    rules.cards.forEach((card, index) => {
      table.player = key.charCodeAt(1 + players + index);
      if (table.player === UNSEEN) return;
      table.flip(card);
      table.take();
    });
    table.player = key.charCodeAt(0);
    for (let seat = 0; seat < players; seat++) table.chips[seat] = key.charCodeAt(1 + seat);
    table.hasHistory = false;
  }

  private offer(card: number, tokens: number, seat: number): Values {
    const { table } = this;
    const take = this.afterTake(card, tokens, seat);
    if (table.chips[seat] === 0) return take;
    table.chips[seat]--;
    const pass = this.offer(card, tokens + 1, table.seatAfter(seat));
    table.chips[seat]++;
    return this.choose(take, pass, seat, card, tokens);
  }

  private afterTake(card: number, tokens: number, seat: number): Values {
    const { table } = this;
    const added = table.addedPoints(seat, card);
    table.owner[card] = seat;
    table.points[seat] += added;
    table.chips[seat] += tokens;
    const values = table.cardsLeft === 0 ? finalValues(table) : this.beforeFlip(seat);
    table.chips[seat] -= tokens;
    table.points[seat] -= added;
    table.owner[card] = OUT;
    return values;
  }

  private beforeFlip(seat: number): Values {
    const key = this.keyOf(seat);
    return this.memo.get(key) ?? this.overFlips(seat, key);
  }

  private overFlips(seat: number, key: string): Values {
    const { table } = this;
    const totals: Values = [];
    for (let index = 0; index < 2 * table.players; index++) totals.push(0);
    const unseen = table.rules.removed + table.cardsLeft--;
    for (const card of table.rules.cards) {
      if (table.owner[card] !== UNSEEN) continue;
      const values = this.offer(card, 0, seat);
      table.owner[card] = UNSEEN;
      for (let index = 0; index < totals.length; index++) totals[index] += values[index];
    }
    table.cardsLeft++;
    const means = totals.map((total) => total / unseen);
    this.memo.set(key, means);
    return means;
  }

  private keyOf(mover: number): string {
    const { key, table } = this;
    let at = 0;
    key[at++] = mover;
    for (let seat = 0; seat < table.players; seat++) key[at++] = table.chips[seat];
    for (const card of table.rules.cards) key[at++] = table.owner[card];
    return String.fromCharCode(...key);
  }
}

/** Exact play for endgames and tiny decks. As a policy it remembers its work from one move to the next. */
export class Solver extends Policy {
  private induction?: Induction;

  constructor(private readonly objective: Objective = 'win') {
    super();
  }

  /** The exact values of both moves. A table beyond the budget is refused at once. */
  solve(table: Table): MoveValues {
    checkSolvable(table);
    let { induction } = this;
    if (
      !induction ||
      !isSameRules(induction.table.rules, table.rules) ||
      String(induction.table.totals) !== String(table.totals) ||
      induction.memo.size > MAX_REMEMBERED
    )
      induction = this.induction = new Induction(table.clone(), (take, pass, seat) =>
        prefersTake(take, pass, seat, this.objective) ? take : pass,
      );
    induction.table.copyFrom(table);
    return induction.moveValues();
  }

  takeChance(table: Table): number {
    const { take, pass } = this.solve(table);
    return +prefersTake(take, pass, table.player, this.objective);
  }
}
