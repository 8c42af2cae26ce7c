// env/profiles.ts in WGSL.
import { CUE_COUNT, FORESEEN, FORGETTING, MOVES, PRIOR, PROFILE_SIZE, SLIP } from '../../env/profiles.js';
import { constants } from './kernel.js';

/** It needs `TABLE`. */
export const PROFILES = /* wgsl */ `
${constants({ CUE_COUNT, MOVES, COVARIANCE: MOVES + 1, PROFILE_SIZE, FORGETTING, SLIP, FORESEEN })}
const PRIOR = array<f32, PROFILE_SIZE>(${PRIOR.join(', ')});
alias Cues = array<f32, CUE_COUNT>;

fn gameStage() -> f32 { return f32(table.cardsLeft) / f32(table.played) - 0.5; }

// The cues of the seat that the card reaches after so many more passes.
fn cuesOf(turn: i32) -> Cues {
  let seat = seatAt(turn);
  let tokens = table.tokens + turn;
  let chips = f32(seats[seat].chips);
  let added = f32(max(0, addedPoints(seat))) / 16;
  let joins = addedPoints(seat) < table.card;
  var safety = 32 * i32(joins);
  for (var later = 1; later < table.players && safety > 0; later++) {
    let rival = (seat + later) % table.players;
    safety = clamp(select(0, addedPoints(rival) - tokens - later, seats[rival].chips > 0), 0, safety);
  }
  return Cues(
    1, f32(tokens) / 8, added, gameStage() * f32(tokens) / 8, gameStage() * added,
    2 / (1 + chips), min(chips, 30) / 12 - 1, f32(joins), f32(safety) / 16,
    added * (f32(isLink(seat, -1)) + f32(isLink(seat, 1))),
  );
}

fn leanOf(seat: i32, cues: Cues) -> f32 {
  var lean = 0.0;
  for (var cue = 0; cue < CUE_COUNT; cue++) { lean += profiles[seat * PROFILE_SIZE + cue] * cues[cue]; }
  return lean;
}

// Learns from the choice that the player to move is about to play.
fn watchMove(takes: bool) {
  let at = table.player * PROFILE_SIZE;
  let side = select(-1.0, 1.0, takes);
  let cues = cuesOf(0);
  let foreseen = side * leanOf(table.player, cues);
  profiles[at + MOVES] += 1;
  // A newcomer's lean often lies a hair past the limit, which 32 bits round to the limit itself.
  if (foreseen >= FORESEEN) { return; }

  var gains = Cues();
  var variance = 1.0;
  for (var row = 0; row < CUE_COUNT; row++) {
    for (var column = 0; column <= row; column++) {
      let covariance = profiles[at + COVARIANCE + row * (row + 1) / 2 + column];
      gains[row] += covariance * cues[column];
      if (column < row) { gains[column] += covariance * cues[row]; }
    }
  }
  for (var row = 0; row < CUE_COUNT; row++) { variance += cues[row] * gains[row]; }

  let z = foreseen / sqrt(variance);
  let density = 0.39894228 * exp(-0.5 * z * z);
  let k = 1 / (1 + 0.33267 * abs(z));
  let tail = density * k * (0.4361836 + k * (-0.1201676 + k * 0.937298));
  let surprise = density / (SLIP + select(tail, 1 - tail, z > 0));
  let narrowing = max(0, surprise * (surprise + z)) / variance;
  for (var row = 0; row < CUE_COUNT; row++) {
    profiles[at + row] += side * surprise / sqrt(variance) * gains[row];
    for (var column = 0; column <= row; column++) {
      profiles[at + COVARIANCE + row * (row + 1) / 2 + column] -= narrowing * gains[row] * gains[column];
    }
  }
}

// Before a game: the players of a new series are newcomers, and the others may have changed a little.
fn ageProfiles(isNewSeries: bool) {
  for (var entry = select(COVARIANCE, 0, isNewSeries); entry < PROFILE_SIZE; entry++) {
    let prior = PRIOR[entry];
    for (var at = entry; at < PROFILE_WORDS; at += PROFILE_SIZE) {
      profiles[at] = select(profiles[at] + FORGETTING * (prior - profiles[at]), prior, isNewSeries);
    }
  }
}
`;
