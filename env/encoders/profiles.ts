import { CUES, MOVES, PROFILE_SIZE, type Profiles, profilesOf, readCues, stageOf } from '../profiles.js';
import { MAX_PLAYERS } from '../rules.js';
import type { Table } from '../table.js';
import {
  type Bounds,
  CLIPPED,
  type Declare,
  declaredBy,
  type Encoder,
  type EncoderShape,
  type Feature,
} from './encoder.js';
import { habitsEncoder } from './habits.js';

const CUE_NAMES = Object.keys(CUES);
const WIDEST = 4;
const WEIGHT: Bounds = () => [-WIDEST, WIDEST];
const LAPS = 3;

function soften(value: number): number {
  return value / (1 + Math.abs(value));
}

/** `tokens` lie on the card when it reaches `seat`. */
function writeProfile(
  table: Table,
  profiles: Profiles,
  seat: number,
  tokens: number,
  out: Float32Array,
  at: number,
  declare?: Declare,
): void {
  const weights = profiles.numbers;
  const from = seat * PROFILE_SIZE;
  const chips = table.chips[seat];
  const cues = readCues(table, seat, tokens);
  const lean = profiles.lean(seat, cues);
  const stage = stageOf(table);
  const slope = (weights[from + 1] + stage * weights[from + 3]) / 8;
  const perToken = slope > 0.1 ? slope : 0.1;
  const perPoint = (weights[from + 2] + stage * weights[from + 4]) / 16;
  const eagerness = weights[from] + cues[5] * weights[from + 5] + cues[6] * weights[from + 6];

  const scale = 1 / (4 + 8 * perToken);
  for (let cue = 0; cue < cues.length; cue++) {
    declare?.(CUE_NAMES[cue], "each cue's weight / (4 + 8 × slope), within ±4", WEIGHT);
    const weight = weights[from + cue] * scale;
    out[at++] = Math.abs(weight) > WIDEST ? Math.sign(weight) * WIDEST : weight;
  }
  declare?.('moves', 'soft(its free moves in the series / 64)');
  out[at++] = soften(weights[from + MOVES] / 64);
  for (let lap = 0; lap < LAPS; lap++) {
    declare?.(
      `lap${lap + 1}`,
      'for the laps C = 1 to 3: soft(lean + (C − 1) × players × slope), or 1 if it must take by then',
      CLIPPED,
    );
    out[at++] = chips > lap ? soften(lean + lap * table.players * perToken) : 1;
  }
  declare?.(
    'wanted',
    'soft(the further tokens that it wants, −lean / slope, / 8), or −1 with no chips',
    CLIPPED,
  );
  out[at++] = chips > 0 ? soften(-lean / perToken / 8) : -1;
  declare?.('wantedForLow', 'soft(the tokens that it wants for a lone 12 / 8)', CLIPPED);
  out[at++] = soften(-(eagerness + 12 * perPoint) / perToken / 8);
  declare?.('wantedForHigh', 'soft(the tokens that it wants for a lone 30 / 16)', CLIPPED);
  out[at] = soften(-(eagerness + 30 * perPoint) / perToken / 16);
}

/** All of them are secret, since they follow from the histories. */
function profileOf(turn: number): Feature[] {
  const features = declaredBy(`profile${turn}`, (table, out, declare) => {
    table.hasHistory = false;
    writeProfile(table, profilesOf(table), turn, 0, out, 0, declare);
  });
  return features.map((feature) => ({ ...feature, secret: true }));
}

const RIVALS = Array.from({ length: MAX_PLAYERS - 1 }, (_, index) => profileOf(index + 1));

/** All of `habits`, then what each rival's profile predicts. */
export function profilesEncoder(shape: EncoderShape): Encoder {
  const habits = habitsEncoder(shape);
  const start = habits.features.length;
  const width = RIVALS[0].length;
  return {
    features: [...habits.features, ...RIVALS.slice(0, shape.seats - 1).flat()],
    write(table, viewer, out, offset) {
      habits.write(table, viewer, out, offset);
      const profiles = profilesOf(table, viewer);
      for (let turn = 1; turn < table.players; turn++) {
        const at = offset + start + (turn - 1) * width;
        writeProfile(table, profiles, table.seatAfter(viewer, turn), table.tokens + turn, out, at);
      }
    },
  };
}
