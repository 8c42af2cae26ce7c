// The built-in encoders in WGSL. The shader works out one view of the table, with every feature of every encoder,
// and each network's inputs are a list of slots in it.
import { createEncoder, type EncoderSpec } from '../../env/encoders/index.js';
import { HIGHEST_CARD, MAX_PLAYERS } from '../../env/rules.js';
import { constants } from './kernel.js';

/** The version of the encoders that the shader copies. */
export const ENCODER_VERSION = 1;

/** The view starts as the `profiles` encoder does at the largest table. */
const NAMES = createEncoder({
  name: 'profiles',
  version: ENCODER_VERSION,
  seats: MAX_PLAYERS,
  minCard: 1,
  maxCard: HIGHEST_CARD,
}).features.map(({ name }) => name);
const SLOTS = new Map(NAMES.map((name, slot) => [name, slot]));

/** A slot that always holds 0. */
const ZERO = NAMES.length;
/** From here on, a plane of cards for the face-up card and one for each hand. They are read off the table. */
const PLANES = ZERO + 1;
const PLANE_SIZE = 64;

export const VIEW_WORDS = PLANES;

function slotOf(name: string): number {
  const plane = /^(?:table|seat(\d))\.card(\d+)$/.exec(name);
  if (plane) return PLANES + PLANE_SIZE * (1 + Number(plane[1] ?? -1)) + Number(plane[2]);
  // A network always sees the table as the player to move.
  if (name.endsWith('.toMove')) return name === 'seat0.toMove' ? slotOf('seat0.present') : ZERO;
  const slot = SLOTS.get(name);
  if (slot === undefined) throw new Error(`the shaders lack the feature ${name}`);
  return slot;
}

/** The slot of each feature of a built-in encoder. */
export function slotsOf(spec: EncoderSpec): number[] {
  return createEncoder(spec).features.map(({ name, secret }) =>
    secret && spec.hiddenChips === true ? ZERO : slotOf(name),
  );
}

const FIRST_PROFILE = slotOf('profile1.bias');

export function isOfProfile(slot: number): boolean {
  return slot >= FIRST_PROFILE && slot < ZERO;
}

/** It needs `TABLE` and `PROFILES`. */
export const FEATURES = /* wgsl */ `
${constants({
  PLANES,
  PLANE_SIZE,
  FIRST_SEAT: slotOf('seat0.present'),
  SEAT_SIZE: slotOf('seat1.present') - slotOf('seat0.present'),
  HISTORY_KNOWN: slotOf('history.known'),
  HABITS_SIZE: slotOf('habits2.passes') - slotOf('habits1.passes'),
  FIRST_PROFILE,
  PREDICTIONS_SIZE: slotOf('profile2.bias') - FIRST_PROFILE,
})}

var<workgroup> view: array<f32, PLANES>;
var<private> cursor: i32;

fn put(value: f32) { view[cursor] = value; cursor++; }
fn putIf(condition: bool, value: f32) { put(select(0, value, condition)); }
fn ratio(count: i32, per: i32) -> f32 { return f32(count) / f32(max(per, 1)); }
fn clip(value: f32) -> f32 { return clamp(value, -1, 1); }
fn drawChance() -> f32 { return ratio(table.cardsLeft, table.unseenCount); }

fn writeTable(unseenSum: i32) {
  let card = table.card;
  let cardsLeft = table.cardsLeft;
  var rivalPrice = 1000;
  var rivalWants = false;
  for (var turn = 1; turn < table.players; turn++) {
    rivalPrice = min(rivalPrice, price(seatAt(turn)) - turn);
    rivalWants |= addedPoints(seatAt(turn)) < card;
  }
  let rivalChips = fewestRivalChips();
  let lead = bestOther(table.player) - score(table.player);
  let leadIfTaken = lead - price(table.player);

  cursor = 0;
  put(ratio(card, 32));
  put(ratio(table.tokens, 16));
  put(clip(ratio(table.tokens, card)));
  put(ratio(cardsLeft, 24));
  put(ratio(max(0, 6 - cardsLeft), 6));
  put(f32(cardsLeft == 0));
  put(drawChance());
  putIf(cardsLeft > 0, ratio(unseenSum, table.unseenCount) / 32);
  putIf(owner[card - 1] == UNSEEN, drawChance());
  putIf(owner[card + 1] == UNSEEN, drawChance());
  put(ratio(table.players - 3, 4));
  put(0); // The mover does not wait.
  put(ratio(rivalPrice, 16));
  put(f32(rivalWants));
  put(ratio(min(rivalChips, 8), 8));
  put(clip(ratio(seats[table.player].chips - rivalChips, 4)));
  put(ratio(lead, 32));
  put(clip(ratio(leadIfTaken, 16)));
  put(clip(ratio(leadIfTaken, 2)));
}

// What the unseen cards could do for a seat, and their sum.
struct Prospects { links: i32, savings: i32, bridges: i32, unseenSum: i32 }

fn prospectsOf(seat: i32) -> Prospects {
  var found = Prospects();
  for (var card = table.minCard; card <= table.maxCard; card++) {
    if (owner[card] != UNSEEN) { continue; }
    let lower = i32(owner[card - 1] == seat);
    let upper = i32(owner[card + 1] == seat);
    found.links += lower + upper;
    found.savings += lower * card + upper * (card + 1);
    found.bridges += lower * upper * (card + 1);
    found.unseenSum += card;
  }
  return found;
}

fn writeSeat(turn: i32, prospects: Prospects) {
  let seat = seatAt(turn);
  let chips = seats[seat].chips;
  let odds = drawChance();

  cursor = FIRST_SEAT + turn * SEAT_SIZE;
  put(1);
  put(ratio(addedPoints(seat), 32));
  put(ratio(price(seat), 16));
  put(clip(ratio(price(seat), 4)));
  put(ratio(chips, 16));
  put(ratio(max(0, 8 - chips), 8));
  put(f32(chips == 0));
  put(f32(chips == 1));
  put(f32(chips == 2));
  put(ratio(score(seat) * table.players - totalScore(), 32 * table.players));
  put(clip(ratio(score(seat) - bestOther(seat), 16)));
  put(f32(owner[table.card - 1] == seat));
  put(f32(owner[table.card + 1] == seat));
  putIf(isLink(seat, -1), odds);
  putIf(isLink(seat, 1), odds);
  put(odds * ratio(prospects.links, 4));
  put(odds * ratio(prospects.savings, 64));
  put(odds * ratio(prospects.bridges, 32));
}

// A tally of moves that a seat has not made yet is 0, and so is what follows from it.
fn writeHabits(turn: i32) {
  let habits = seats[seatAt(turn)].habits;
  let cost = f32(price(seatAt(turn)) - turn);
  let cheapest = f32(habits.cheapestPassed);
  let dearest = f32(habits.dearestTaken);
  let hasPassed = habits.passes > 0;
  let hasTaken = habits.freeTakes > 0;

  cursor = HISTORY_KNOWN + 1 + (turn - 1) * HABITS_SIZE;
  put(clip(ratio(habits.passes, 32)));
  put(clip(ratio(habits.giftsPassed, 3)));
  put(cheapest / 16);
  putIf(hasPassed, clip((cheapest - cost - 0.5) / 4));
  put(ratio(habits.forcedTakes, 3));
  put(ratio(habits.freeTakes, 8));
  put(dearest / 16);
  putIf(hasTaken, clip((dearest - cost + 0.5) / 4));
  put(ratio(habits.totalPaid, habits.freeTakes) / 16);
  put(ratio(habits.lastPaid, 16));
  putIf(hasTaken && hasPassed, clip((dearest - cheapest + 0.5) / 8));
  put(ratio(habits.loneTakes, 4));
  put(clip(ratio(habits.loneTokens, habits.lonePoints)));
  put(ratio(habits.loneChips, habits.loneTakes) / 16);
}

fn soften(value: f32) -> f32 { return value / (1 + abs(value)); }

fn writeProfile(turn: i32) {
  let seat = seatAt(turn);
  let at = seat * PROFILE_SIZE;
  let chips = seats[seat].chips;
  let cues = cuesOf(turn);
  let lean = leanOf(seat, cues);
  let perToken = max(0.1, (profiles[at + 1] + gameStage() * profiles[at + 3]) / 8);
  let perPoint = (profiles[at + 2] + gameStage() * profiles[at + 4]) / 16;
  let eagerness = profiles[at] + cues[5] * profiles[at + 5] + cues[6] * profiles[at + 6];

  cursor = FIRST_PROFILE + (turn - 1) * PREDICTIONS_SIZE;
  for (var cue = 0; cue < CUE_COUNT; cue++) { put(clamp(profiles[at + cue] / (4 + 8 * perToken), -4, 4)); }
  put(soften(profiles[at + MOVES] / 64));
  for (var lap = 0; lap < 3; lap++) { put(select(1, soften(lean + f32(lap * table.players) * perToken), chips > lap)); }
  put(select(-1, soften(-lean / perToken / 8), chips > 0));
  put(soften(-(eagerness + 12 * perPoint) / perToken / 8));
  put(soften(-(eagerness + 30 * perPoint) / perToken / 16));
}

// All the lanes call it, and each of the first few describes one seat.
fn writeView(lane: i32) {
  for (var slot = lane; slot < PLANES; slot += LANES) { view[slot] = 0; }
  workgroupBarrier();
  if (lane < table.players) {
    let prospects = prospectsOf(seatAt(lane));
    writeSeat(lane, prospects);
    if (lane == 0) {
      writeTable(prospects.unseenSum);
      view[HISTORY_KNOWN] = f32(series.hidden == NOTHING);
    } else {
      if (series.hidden == NOTHING) { writeHabits(lane); }
      if (PROFILE_WORDS > 0) { writeProfile(lane); }
    }
  }
  workgroupBarrier();
}

fn feature(slot: i32) -> f32 {
  if (slot < PLANES) { return view[slot]; }
  let card = (slot - PLANES) % PLANE_SIZE;
  let turn = (slot - PLANES) / PLANE_SIZE - 1;
  if (turn < 0) { return f32(card == table.card); }
  return f32(turn < table.players && owner[card] == seatAt(turn));
}
`;
