// The rules of env/table.ts in WGSL, for the one game that a workgroup holds. Tests hold the two to each other.
import { Habits } from '../../env/habits.js';
import { PROFILE_SIZE } from '../../env/profiles.js';
import { Random } from '../../env/random.js';
import { HIGHEST_CARD, type Rules } from '../../env/rules.js';
import { NO_CARD, OUT, UNSEEN } from '../../env/table.js';
import { constants } from './kernel.js';

/** The threads of a game's workgroup. Most GPUs run so many in lockstep, which makes their barriers cheap. */
export const LANES = 32;

const TALLIES = Object.keys(new Habits());
/** Room for the neighbours of every card. */
const OWNERS = HIGHEST_CARD + 3;

// The words of the structs below.
const RANDOM_WORDS = 4;
const SERIES_WORDS = 6;
const TABLE_WORDS = 9;
const SEAT_WORDS = 5 + TALLIES.length;

export function gameWords(seats: number): number {
  return 2 * RANDOM_WORDS + SERIES_WORDS + TABLE_WORDS + OWNERS + seats * (SEAT_WORDS + PROFILE_SIZE);
}

/** Series that are over, and so are dealt at their first step. Each has the two random streams of an `Episode`. */
export function undealtGames(games: number, seats: number, seed: number): Int32Array {
  const contents = new Int32Array(games * gameWords(seats));
  const random = new Random(seed);
  for (let game = 0; game < games; game++) {
    (['deal', 'agent'] as const).forEach((stream, index) => {
      // Negative indices keep these deals apart from all that evaluation can draw.
      random.reseed(seed, stream, -1 - game);
      contents.set(random.save(), game * gameWords(seats) + index * RANDOM_WORDS);
    });
  }
  return contents;
}

/** The fields of the struct `Rules`. */
export function rulesFields({ players, chips, played, minCard, maxCard, cards }: Rules): number[] {
  const deck = [0, 0];
  for (const card of cards) deck[card >> 5] |= 1 << (card & 31);
  return [players, chips, played, minCard, maxCard, ...deck];
}

/**
 * It needs `SEATS`, `PROFILE_WORDS` and the buffer `games`. Checkpoints store `Game`, so a change to it needs a
 * migration that drops them.
 */
export const TABLE = /* wgsl */ `
${constants({ OWNERS, NO_CARD, UNSEEN, OUT, LANES })}

struct Rules { players: i32, chips: i32, played: i32, minCard: i32, maxCard: i32, deck: array<u32, 2> }
struct Random { a: u32, b: u32, c: u32, count: u32 }
struct Table {
  card: i32, tokens: i32, player: i32, cardsLeft: i32, unseenCount: i32,
  players: i32, played: i32, minCard: i32, maxCard: i32,
}
// It is played at league.tables[at]. Other opponents take the seats when swapsAt games are left, unless that is 0.
struct Series { at: i32, gamesLeft: i32, swapsAt: i32, firstPlayer: i32, hidden: i32, temperature: i32 }
// What a series hides from its players.
const NOTHING = 0;
const HISTORY = 1;
const CHIPS = 2;
// Who sits in a seat: roster.ts has the kinds.
struct Agent { kind: i32, index: i32, lean: f32 }
struct Habits { ${TALLIES.map((name) => `${name}: i32`).join(', ')} }
struct Seat { agent: Agent, chips: i32, points: i32, habits: Habits }
struct Game {
  randoms: array<Random, 2>, series: Series, table: Table, owner: array<i32, OWNERS>, seats: array<Seat, SEATS>,
  profiles: array<f32, SEATS * PROFILE_SIZE>,
}

var<workgroup> randoms: array<Random, 2>;
var<workgroup> series: Series;
var<workgroup> table: Table;
var<workgroup> owner: array<i32, OWNERS>;
var<workgroup> seats: array<Seat, SEATS>;
var<workgroup> profiles: array<f32, max(1, PROFILE_WORDS)>;

fn loadGame(game: i32, lane: i32) {
  if (lane == 0) { randoms = games[game].randoms; series = games[game].series; table = games[game].table; }
  if (lane < SEATS) { seats[lane] = games[game].seats[lane]; }
  for (var card = lane; card < OWNERS; card += LANES) { owner[card] = games[game].owner[card]; }
  for (var at = lane; at < PROFILE_WORDS; at += LANES) { profiles[at] = games[game].profiles[at]; }
}

fn storeGame(game: i32, lane: i32) {
  if (lane == 0) { games[game].randoms = randoms; games[game].series = series; games[game].table = table; }
  if (lane < SEATS) { games[game].seats[lane] = seats[lane]; }
  for (var card = lane; card < OWNERS; card += LANES) { games[game].owner[card] = owner[card]; }
  for (var at = lane; at < PROFILE_WORDS; at += LANES) { games[game].profiles[at] = profiles[at]; }
}

// The streams: one for the rules and the cards, and one for who plays and what they choose.
const DEAL = 0;
const AGENT = 1;

// sfc32, as in env/random.ts.
fn nextWord(stream: i32) -> u32 {
  let r = randoms[stream];
  let word = r.a + r.b + r.count;
  randoms[stream] = Random(r.b ^ (r.b >> 9), r.c + (r.c << 3), ((r.c << 21) | (r.c >> 11)) + word, r.count + 1);
  return word;
}

fn fraction(stream: i32) -> f32 { return f32(nextWord(stream) >> 8) * 0x1p-24; }
fn chance(stream: i32, probability: f32) -> bool { return fraction(stream) < probability; }

// word × bound / 2³², in halves since WGSL has no 64-bit integers. The bound is at most 65,536.
fn below(stream: i32, bound: i32) -> i32 {
  let word = nextWord(stream);
  return i32(((word >> 16) * u32(bound) + (((word & 0xffff) * u32(bound)) >> 16)) >> 16);
}

fn isOver() -> bool { return table.card == NO_CARD; }
fn isForced() -> bool { return seats[table.player].chips == 0; }

// The seat that moves so many passes after the player to move.
fn seatAt(turn: i32) -> i32 {
  let seat = table.player + turn;
  return select(seat - table.players, seat, seat < table.players);
}

fn addedPoints(seat: i32) -> i32 {
  let card = table.card;
  return select(card, 0, owner[card - 1] == seat) - select(0, card + 1, owner[card + 1] == seat);
}

// Whether the neighbour of the card on this side may still turn up, and would link the card to the seat's hand.
fn isLink(seat: i32, side: i32) -> bool {
  return owner[table.card + side] == UNSEEN && owner[table.card + 2 * side] == seat;
}

fn price(seat: i32) -> i32 { return addedPoints(seat) - table.tokens; }
fn score(seat: i32) -> i32 { return seats[seat].points - seats[seat].chips; }

fn totalScore() -> i32 {
  var total = 0;
  for (var seat = 0; seat < table.players; seat++) { total += score(seat); }
  return total;
}

// The lowest score among the other seats.
fn bestOther(seat: i32) -> i32 {
  var best = 0x7fffffff;
  for (var other = 0; other < table.players; other++) {
    if (other != seat) { best = min(best, score(other)); }
  }
  return best;
}

// The chips of the mover's poorest rival.
fn fewestRivalChips() -> i32 {
  var fewest = 0x7fffffff;
  for (var turn = 1; turn < table.players; turn++) { fewest = min(fewest, seats[seatAt(turn)].chips); }
  return fewest;
}

fn winShare(seat: i32) -> f32 {
  var level = 0;
  for (var other = 0; other < table.players; other++) { level += i32(score(other) == score(seat)); }
  return select(0, 1 / f32(level), score(seat) <= bestOther(seat));
}

// There is no deck: the next card is any of the unseen ones.
fn flip() {
  var card = table.minCard - 1;
  for (var rest = below(DEAL, table.unseenCount); rest >= 0; rest -= i32(owner[card] == UNSEEN)) { card++; }
  owner[card] = OUT;
  table.card = card;
  table.cardsLeft--;
  table.unseenCount--;
}

// Starts a game. The agents keep their seats.
fn deal(rules: Rules, firstPlayer: i32) {
  var unseenCount = 0;
  for (var card = 0u; card < OWNERS; card++) {
    let isInDeck = ((select(rules.deck[0], rules.deck[1], card >= 32) >> (card % 32)) & 1) == 1;
    owner[card] = select(OUT, UNSEEN, isInDeck);
    unseenCount += i32(isInDeck);
  }
  for (var seat = 0; seat < rules.players; seat++) {
    seats[seat] = Seat(seats[seat].agent, rules.chips, 0, Habits());
  }
  table = Table(
    NO_CARD, 0, firstPlayer, rules.played, unseenCount, rules.players, rules.played, rules.minCard, rules.maxCard,
  );
  flip();
}

fn passCard() {
  let seat = &seats[table.player];
  let cost = price(table.player);
  if (seat.habits.passes == 0 || cost < seat.habits.cheapestPassed) { seat.habits.cheapestPassed = cost; }
  seat.habits.passes++;
  seat.habits.giftsPassed += i32(cost <= 0);
  seat.chips--;
  table.tokens++;
  table.player = seatAt(1);
}

fn noteTake(added: i32) {
  let habits = &seats[table.player].habits;
  if (isForced()) { habits.forcedTakes++; return; }
  let cost = added - table.tokens;
  if (habits.freeTakes == 0 || cost > habits.dearestTaken) { habits.dearestTaken = cost; }
  habits.freeTakes++;
  habits.lastPaid = cost;
  habits.totalPaid += cost;
  if (added != table.card) { return; }
  habits.loneTakes++;
  habits.lonePoints += table.card;
  habits.loneTokens += table.tokens;
  habits.loneChips += seats[table.player].chips;
}

fn takeCard() {
  let added = addedPoints(table.player);
  noteTake(added);
  owner[table.card] = table.player;
  seats[table.player].points += added;
  seats[table.player].chips += table.tokens;
  table.tokens = 0;
  table.card = NO_CARD;
  if (table.cardsLeft > 0) { flip(); }
}

fn play(takes: bool) {
  if (takes) { takeCard(); } else { passCard(); }
}
`;
