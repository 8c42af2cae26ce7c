// How the league's agents move, in WGSL: agents/styles.ts, the advice of agents/baselines.ts, and frozen networks.
import { noTraits, type Traits } from '../../agents/styles.js';
import { constants } from './kernel.js';
import { LANES } from './table.js';

/** The units of a frozen network's layer that a workgroup works out at a time: four to a lane. */
export const UNITS_AT_ONCE = 4 * LANES;

/** The traits that the shader reads by name. Each of the others is a term of a style's limit. */
type Manner =
  | 'comfortableChips'
  | 'fadeCards'
  | 'milksUpTo'
  | 'rivalLimit'
  | 'rivalPerPoint'
  | 'doubt'
  | 'blunders'
  | 'greed'
  | 'greedEarly';

/** What each trait multiplies in `styleLimit`. A new trait does not compile until it is here. */
const LIMIT_TERMS: Record<Exclude<keyof Traits, Manner>, string> = {
  base: '1',
  baseEarly: 'early',
  perPoint: 'added',
  perPointEarly: 'added * early',
  perPointShort: 'added / (1 + f32(chips) / 4)',
  perPointOpen: 'added * openNeighbours',
  perPointSpoiled: 'f32(table.card - rivalAdded)',
  perChipShort: 'max(0, -spareChips)',
  perChipSpare: 'max(0, spareChips)',
  perChipBehindPace: 'max(0, cardsLeft / 2 - f32(chips))',
  perOpenNeighbour: 'openNeighbours - 1',
  perLink: 'f32(isLink(player, -1)) + f32(isLink(player, 1))',
  perRivalChipShort: 'f32(select(0, max(0, 4 - rivalChips), rivalChips < chips))',
  perLead: 'clip(ratio(bestOther(player) - score(player), 32))',
};
const LIMIT = Object.entries(LIMIT_TERMS).map(([trait, term]) => `traits.${trait} * (${term})`);

const TRAIT_NAMES = Object.keys(noTraits()) as (keyof Traits)[];
/** WGSL need not handle infinities, and no price comes near this. */
const HUGE = 1e9;

/** The fields of the struct `Traits`. */
export function traitFields(traits: Partial<Traits>): Float32Array {
  return Float32Array.from(TRAIT_NAMES, (name) => Math.max(-HUGE, Math.min(HUGE, traits[name] ?? 0)));
}

/** It needs `TABLE`, `FEATURES` and the league's code. */
export const OPPONENTS = /* wgsl */ `
${constants({ UNITS_AT_ONCE })}
struct Traits { ${TRAIT_NAMES.map((name) => `${name}: f32`).join(', ')} }

// Whether no rival must take the card, or would at a price of up to limit + perPoint × the points that it adds.
fn comesBack(limit: f32, perPoint: f32) -> bool {
  for (var turn = 1; turn < table.players; turn++) {
    let rival = seatAt(turn);
    let tempting = limit + perPoint * f32(max(0, addedPoints(rival)));
    if (seats[rival].chips == 0 || f32(price(rival) - turn) <= tempting) { return false; }
  }
  return true;
}

fn styleLimit(traits: Traits) -> f32 {
  let player = table.player;
  let chips = seats[player].chips;
  let spareChips = f32(chips) - traits.comfortableChips;
  let rivalChips = fewestRivalChips();
  let added = f32(max(0, addedPoints(player)));
  let cardsLeft = f32(table.cardsLeft);
  let openNeighbours = f32(owner[table.card - 1] == UNSEEN) + f32(owner[table.card + 1] == UNSEEN);
  var rivalAdded = table.card;
  for (var turn = 1; turn < table.players; turn++) { rivalAdded = min(rivalAdded, addedPoints(seatAt(turn))); }
  let early = ratio(table.cardsLeft, table.played);
  let limit = ${LIMIT.join(' + ')};
  if (cardsLeft < traits.fadeCards) { return limit * cardsLeft / traits.fadeCards; }
  return limit;
}

fn styleTakeChance(traits: Traits) -> f32 {
  let share = traits.greed + traits.greedEarly * ratio(table.cardsLeft, table.played);
  if (f32(table.tokens) < f32(table.card) * share && addedPoints(table.player) < table.card) { return 0; }
  let cost = f32(price(table.player));
  let canMilk = cost <= traits.milksUpTo && seats[table.player].chips > 1;
  if (canMilk && comesBack(traits.rivalLimit, traits.rivalPerPoint)) { return 0; }
  let room = styleLimit(traits) - cost;
  var odds = f32(room >= 0);
  if (traits.doubt > 0) { odds = saturate(0.5 + room / traits.doubt); }
  return odds + traits.blunders * (0.5 - odds);
}

fn adviceTakes() -> bool {
  let player = table.player;
  if (price(player) <= 0 && comesBack(12, 0)) { return false; }
  let neighbours = vec2i(owner[table.card - 1], owner[table.card + 1]);
  let isBlocked = !any(neighbours == vec2i(player)) && any(neighbours < vec2i(table.players));
  let cost = addedPoints(player) + 3 * i32(isBlocked);
  let chips = seats[player].chips;
  let cards = min(8, table.cardsLeft);
  // A chip's worth in 160ths of a point.
  let worth = 160 + 3 * max(6, 20 - chips) * cards;
  // The CPU's floats put these four products a hair too low, so that a tie passes.
  let at = vec3i(chips, cards, table.tokens);
  let fallsShort = all(at == vec3i(6, 8, 10)) || all(at == vec3i(6, 8, 20)) || all(at == vec3i(8, 6, 20))
    || all(at == vec3i(11, 8, 20));
  return 160 * cost + i32(fallsShort) <= table.tokens * worth;
}

// For an agent that is no network.
fn botTakeChance(agent: Agent) -> f32 {
  if (agent.kind == ADVICE) { return f32(adviceTakes()); }
  return styleTakeChance(league.styles[agent.index]);
}

// The inputs and the results of a frozen network's layer, and a bit for each of its inputs that is not 0.
var<workgroup> signals: array<array<f32, MAX_UNITS>, 2>;
var<workgroup> live: array<u32, MAX_UNITS / 32>;

// The weights of a lane's four units, which lie LANES apart so that neighbouring lanes read neighbouring words.
// Those that stray past the layer are never used.
fn fourWeights(at: i32) -> vec4f {
  return vec4f(frozen[at], frozen[at + LANES], frozen[at + 2 * LANES], frozen[at + 3 * LANES]);
}

// Most inputs are 0, for an empty seat or an idle unit, and their weights are not read.
fn hiddenLayer(kernel: i32, inputs: i32, units: i32, side: i32, lane: i32) {
  for (var word = lane; 32 * word < inputs; word += LANES) {
    var bits = 0u;
    for (var input = min(32 * word + 32, inputs) - 1; input >= 32 * word; input--) {
      bits = 2 * bits + u32(signals[side][input] != 0);
    }
    live[word] = bits;
  }
  workgroupBarrier();
  for (var unit = lane; unit - lane < units; unit += UNITS_AT_ONCE) {
    var sums = fourWeights(kernel + inputs * units + unit);
    for (var word = 0; 32 * word < inputs; word++) {
      // Sixteen loads at a time hide their latency. Where the bits run out, the first input is read again.
      for (var bits = vec4u(live[word]); bits.x != 0; bits.x = bits.w & (bits.w - 1)) {
        bits.y = bits.x & (bits.x - 1);
        bits.z = bits.y & (bits.y - 1);
        bits.w = bits.z & (bits.z - 1);
        let isLive = bits != vec4u();
        let input = 32 * word + vec4i(firstTrailingBit(select(bits.xxxx, bits, isLive)));
        let at = kernel + input * units + unit;
        let weights = mat4x4f(fourWeights(at.x), fourWeights(at.y), fourWeights(at.z), fourWeights(at.w));
        let given = vec4f(signals[side][input.x], signals[side][input.y], signals[side][input.z], signals[side][input.w]);
        sums += weights * select(vec4f(), given, isLive);
      }
    }
    for (var k = 0; k < 4; k++) { signals[1 - side][unit + k * LANES] = max(sums[k], 0); }
  }
  workgroupBarrier();
}

// A frozen network's logit of taking, for the present view. All the lanes call it.
fn takeLogit(index: i32, lane: i32) -> f32 {
  let network = &league.networks[index];
  for (var input = lane; input < network.sizes[0]; input += LANES) {
    signals[0][input] = feature(league.slots[network.slots + input]);
  }
  workgroupBarrier();
  var kernel = network.weights;
  let last = network.layers - 1;
  for (var layer = 0; layer < last; layer++) {
    hiddenLayer(kernel, network.sizes[layer], network.sizes[layer + 1], layer % 2, lane);
    kernel += (network.sizes[layer] + 1) * network.sizes[layer + 1];
  }

  // The lanes share the one output that is needed.
  let inputs = network.sizes[last];
  let units = network.sizes[last + 1];
  var part = 0.0;
  for (var input = lane; input < inputs; input += LANES) {
    part += signals[last % 2][input] * frozen[kernel + input * units + TAKE_LOGIT];
  }
  signals[1 - last % 2][lane] = part;
  workgroupBarrier();
  var logit = frozen[kernel + inputs * units + TAKE_LOGIT];
  for (var other = 0; other < LANES; other++) { logit += signals[1 - last % 2][other]; }
  return logit;
}
`;
