// A seat's profile is a probit model of when it takes: a normal belief about the weights of ten cues, updated after
// each of its free moves by assumed density filtering. Saved models rely on every number here.
import { replayHistory } from './history.js';
import { MAX_PLAYERS, resolveRules } from './rules.js';
import { type History, Table, UNSEEN, type Watcher } from './table.js';
import { multiplySymmetric, subtractOuter } from './unrolled.js';

/** What may sway a seat, in the order of `readCues`. */
export const CUES = {
  bias: '1',
  tokens: 'tokens / 8',
  added: 'the points that the card adds, if any, / 16',
  earlyTokens: 'stage × tokens',
  earlyAdded: 'stage × added',
  scarcity: '2 / (1 + chips)',
  wealth: 'min(chips, 30) / 12 − 1',
  joins: '1 if the card touches one of its runs',
  joinsSafely: "joins × the rivals' lowest next price, from 0 to 32 and 0 for one with no chips, / 16",
  links: 'added × the unseen neighbours that would link the card to its hand',
} as const;
export const CUE_COUNT = Object.keys(CUES).length;

/** A seat's numbers: the mean of each weight, how many moves it has made, and the lower triangle of the covariance. */
export const MOVES = CUE_COUNT;
const COVARIANCE = MOVES + 1;
export const PROFILE_SIZE = COVARIANCE + (CUE_COUNT * (CUE_COUNT + 1)) / 2;

/** A newcomer is expected to want about two tokens for five points. */
const PRIOR_MEANS = [-0.5, 3, -2.4];
const PRIOR_VARIANCE = 3;
/** The share of the way back to the prior that the covariance goes after each game, since people change. */
export const FORGETTING = 0.02;
/** A floor under the chance of a move, so that one blunder cannot overturn a profile. */
export const SLIP = 0.01;
/** A move that the mean weights foresaw by this many standard deviations teaches next to nothing, and is skipped. */
export const FORESEEN = 3.5;

export const PRIOR = new Float32Array(PROFILE_SIZE);
PRIOR.set(PRIOR_MEANS);
for (let cue = 0; cue < CUE_COUNT; cue++) PRIOR[COVARIANCE + (cue * (cue + 3)) / 2] = PRIOR_VARIANCE;

const CUE_BUFFER = new Float64Array(CUE_COUNT);
const GAIN_BUFFER = new Float64Array(CUE_COUNT);

/** From about 0.5 at the first card to −0.5 at the last. */
export function stageOf({ cardsLeft, rules }: Table): number {
  return cardsLeft / rules.played - 0.5;
}

/** The cues of `seat`, facing the card with so many `tokens` on it. The next call overwrites them. */
export function readCues(table: Table, seat: number, tokens: number): Float64Array {
  const cues = CUE_BUFFER;
  const { card, owner } = table;
  const chips = table.chips[seat];
  const points = table.addedPoints(seat);
  const added = points > 0 ? points / 16 : 0;
  const stage = stageOf(table);
  const joins = +(points < card);
  let safety = 32 * joins;
  for (let turn = 1; turn < table.players && safety > 0; turn++) {
    const rival = table.seatAfter(seat, turn);
    const price = table.chips[rival] > 0 ? table.addedPoints(rival) - tokens - turn : 0;
    safety = Math.max(0, Math.min(safety, price));
  }
  const below = card > 2 && owner[card - 2] === seat && owner[card - 1] === UNSEEN;
  const above = owner[card + 2] === seat && owner[card + 1] === UNSEEN;
  cues[0] = 1;
  cues[1] = tokens / 8;
  cues[2] = added;
  cues[3] = (stage * tokens) / 8;
  cues[4] = stage * added;
  cues[5] = 2 / (1 + chips);
  cues[6] = Math.min(chips, 30) / 12 - 1;
  cues[7] = joins;
  cues[8] = safety / 16;
  cues[9] = added * (+below + +above);
  return cues;
}

/** The standard normal density, and from it the distribution function to five places (Abramowitz and Stegun, 26.2.16). */
function density(z: number): number {
  return 0.39894228 * Math.exp(-0.5 * z * z);
}

function cumulative(z: number, densityAtZ: number): number {
  const k = 1 / (1 + 0.33267 * Math.abs(z));
  const tail = densityAtZ * k * (0.4361836 + k * (-0.1201676 + k * 0.937298));
  return z > 0 ? 1 - tail : tail;
}

const NOBODY = -1;

/** Every seat's profile. */
export class Profiles implements Watcher {
  /** A frozen one learns no more, so all the copies of a table can share it. */
  heir: Profiles | undefined = undefined;

  /** `numbers` has `PROFILE_SIZE` for each seat. The `skipped` seat is not learned, since nobody reads their own. */
  constructor(
    readonly numbers: Float32Array,
    readonly skipped = NOBODY,
  ) {}

  serves(reader: number): boolean {
    return this.skipped === NOBODY || this.skipped === reader;
  }

  /** How far `seat` leans toward taking, in standard deviations. */
  lean(seat: number, cues: Float64Array): number {
    const { numbers } = this;
    const at = seat * PROFILE_SIZE;
    let lean = 0;
    for (let cue = 0; cue < cues.length; cue++) lean += numbers[at + cue] * cues[cue];
    return lean;
  }

  /** The chance that the seat to move takes. */
  takeChance(table: Table): number {
    const cues = readCues(table, table.player, table.tokens);
    const z = this.lean(table.player, cues) / Math.sqrt(this.spread(table.player, cues, GAIN_BUFFER));
    return cumulative(z, density(z));
  }

  see(table: Table, took: boolean): void {
    if (this.heir || table.player === this.skipped) return;
    const { numbers } = this;
    const { player } = table;
    const at = player * PROFILE_SIZE;
    const sign = took ? 1 : -1;
    numbers[at + MOVES]++;
    const cues = readCues(table, player, table.tokens);
    const foreseen = sign * this.lean(player, cues);
    if (foreseen > FORESEEN) return;
    const gains = GAIN_BUFFER;
    const variance = this.spread(player, cues, gains);
    const deviation = Math.sqrt(variance);
    const z = foreseen / deviation;
    const densityAtZ = density(z);
    const surprise = densityAtZ / (SLIP + cumulative(z, densityAtZ));
    const step = (sign * surprise) / deviation;
    const narrowing = Math.max(0, surprise * (surprise + z)) / variance;
    for (let cue = 0; cue < gains.length; cue++) numbers[at + cue] += step * gains[cue];
    subtractOuter(numbers, at + COVARIANCE, narrowing, gains);
  }

  nextGame(): this {
    const { numbers } = this;
    for (let at = 0; at < numbers.length; at += PROFILE_SIZE) {
      for (let entry = COVARIANCE; entry < PROFILE_SIZE; entry++)
        numbers[at + entry] += FORGETTING * (PRIOR[entry] - numbers[at + entry]);
    }
    return this;
  }

  frozen(): Profiles {
    const copy = new Profiles(this.numbers.slice(), this.skipped);
    return (copy.heir = copy);
  }

  /** The variance of a seat's lean, the probit's own 1 included. It leaves the covariance × `cues` in `gains`. */
  private spread(seat: number, cues: Float64Array, gains: Float64Array): number {
    return 1 + multiplySymmetric(this.numbers, seat * PROFILE_SIZE + COVARIANCE, cues, gains);
  }
}

const NEWCOMERS = new Profiles(
  Float32Array.from({ length: MAX_PLAYERS * PROFILE_SIZE }, (_, at) => PRIOR[at % PROFILE_SIZE]),
);
/** What each list of earlier games has taught, since a hint plays thousands of games on from one. */
const taught = new WeakMap<readonly History[], Profiles>();
const scratch = new Table(resolveRules(MAX_PLAYERS));

function copyOf({ numbers }: Profiles, players: number, skipped: number): Profiles {
  return new Profiles(numbers.slice(0, players * PROFILE_SIZE), skipped);
}

function beforeThisGame({ earlier, players }: Table, reader: number): Profiles {
  if (earlier.length === 0) return NEWCOMERS;
  let profiles = taught.get(earlier);
  if (profiles?.serves(reader)) return profiles;
  taught.set(earlier, (profiles = copyOf(NEWCOMERS, players, profiles ? NOBODY : reader)));
  for (const game of earlier) {
    replayHistory(scratch, game, undefined, 'earlier', profiles);
    profiles.nextGame();
  }
  return profiles;
}

/**
 * The profiles that the earlier games and the history of `table` give. The first call plays those games again, and
 * leaves the profiles watching the table, so that later calls cost nothing. A `reader`'s own is left out until
 * somebody else reads them.
 */
export function profilesOf(table: Table, reader = NOBODY): Profiles {
  const { watcher } = table;
  if (watcher instanceof Profiles && watcher.serves(reader)) return watcher;
  const skipped = watcher ? NOBODY : reader;
  scratch.rules = table.rules;
  const before = beforeThisGame(table, skipped);
  if (!table.hasHistory) return before;
  const profiles = copyOf(before, table.players, skipped);
  replayHistory(scratch, table.history(), table.over ? undefined : table, 'history', profiles);
  return (table.watcher = profiles);
}
