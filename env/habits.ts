/**
 * Running tallies of how one seat has played, which follow from a position's history alone. A price is the points
 * that a card adds to the mover's hand, less the tokens on it. A tally of moves that it has not made is 0.
 */
export class Habits {
  freeTakes = 0;
  forcedTakes = 0;
  passes = 0;
  /** Passes of a card whose price was zero or less. */
  giftsPassed = 0;
  dearestTaken = 0;
  cheapestPassed = 0;
  lastPaid = 0;
  totalPaid = 0;
  /** Points and tokens of the free takes that joined no run, and the chips held before them. */
  lonePoints = 0;
  loneTokens = 0;
  loneChips = 0;
  loneTakes = 0;

  /** Spelled out, since a search copies a table for every playout and `Object.assign` is far slower. */
  copyFrom(other: Habits): void {
    this.freeTakes = other.freeTakes;
    this.forcedTakes = other.forcedTakes;
    this.passes = other.passes;
    this.giftsPassed = other.giftsPassed;
    this.dearestTaken = other.dearestTaken;
    this.cheapestPassed = other.cheapestPassed;
    this.lastPaid = other.lastPaid;
    this.totalPaid = other.totalPaid;
    this.lonePoints = other.lonePoints;
    this.loneTokens = other.loneTokens;
    this.loneChips = other.loneChips;
    this.loneTakes = other.loneTakes;
  }

  notePass(price: number): void {
    if (this.passes++ === 0 || price < this.cheapestPassed) this.cheapestPassed = price;
    this.giftsPassed += +(price <= 0);
  }

  noteTake(card: number, added: number, tokens: number, chips: number): void {
    if (chips === 0) {
      this.forcedTakes++;
      return;
    }
    const price = added - tokens;
    if (this.freeTakes++ === 0 || price > this.dearestTaken) this.dearestTaken = price;
    this.lastPaid = price;
    this.totalPaid += price;
    if (added !== card) return;
    this.loneTakes++;
    this.lonePoints += card;
    this.loneTokens += tokens;
    this.loneChips += chips;
  }
}
