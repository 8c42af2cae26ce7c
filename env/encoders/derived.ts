import { NO_CARD, OUT, type Table, UNSEEN } from '../table.js';
import {
  type Bounds,
  bySeat,
  CARDS_LEFT,
  CHIPS,
  clip,
  CLIPPED,
  type Encoder,
  type EncoderShape,
  featureGroup,
  PRICE,
} from './encoder.js';

// oxfmt-ignore
const TABLE = [
  'card', 'tokens', 'tokensPerPoint', 'cardsLeft', 'endNear', 'lastCard', 'drawChance', 'meanUnseen', 'lowerUnseen',
  'upperUnseen', 'players', 'wait', 'rivalPrice', 'rivalWants', 'rivalChips', 'safeRounds', 'lead', 'leadIfTaken',
  'leadsIfTaken',
];
const TABLE_SECRETS = ['rivalChips', 'safeRounds', 'lead', 'leadIfTaken', 'leadsIfTaken'];

// oxfmt-ignore
const SEAT = [
  'present', 'added', 'price', 'priceSign', 'chips', 'fewChips', 'noChips', 'oneChip', 'twoChips', 'score', 'gap',
  'holdsLower', 'holdsUpper', 'gapBelow', 'gapAbove', 'links', 'savings', 'bridges',
];
const SEAT_SECRETS = ['chips', 'fewChips', 'noChips', 'oneChip', 'twoChips', 'score', 'gap'];

const CARD: Bounds = ({ maxCard }) => [0, maxCard / 32];
const SCORE_GAP: Bounds = ({ players, chips, maxCard }) => {
  // The worst hand holds every second card, from the highest down.
  const widest = (maxCard + 1) ** 2 / 4 + players * chips;
  return [-widest / 32, widest / 32];
};
const BOUNDS: Record<string, Bounds> = {
  card: CARD,
  tokens: CHIPS,
  cardsLeft: CARDS_LEFT,
  meanUnseen: CARD,
  rivalPrice: (rules) => [PRICE(rules)[0] - rules.players / 16, PRICE(rules)[1]],
  safeRounds: CLIPPED,
  lead: SCORE_GAP,
  leadIfTaken: CLIPPED,
  leadsIfTaken: CLIPPED,
  added: ({ maxCard }) => [-maxCard / 32, maxCard / 32],
  price: PRICE,
  priceSign: CLIPPED,
  chips: CHIPS,
  score: SCORE_GAP,
  gap: CLIPPED,
  links: ({ maxCard }) => [0, maxCard / 4],
  savings: ({ maxCard }) => [0, (maxCard * (maxCard + 2)) / 64],
  bridges: ({ maxCard }) => [0, (maxCard * (maxCard + 1)) / 64],
};

// What the unseen cards could do for each owner. The rows of UNSEEN and OUT spare the scan its branches.
const links = new Int32Array(OUT + 1);
const savings = new Int32Array(OUT + 1);
const bridges = new Int32Array(OUT + 1);

/** Fills the three tallies above, and returns the sum of the unseen cards. */
function scanUnseen({ owner, unseen, unseenCount }: Table): number {
  for (let row = 0; row <= OUT; row++) links[row] = savings[row] = bridges[row] = 0;
  let sum = 0;
  for (let index = 0; index < unseenCount; index++) {
    const card = unseen[index];
    const below = owner[card - 1];
    const above = owner[card + 1];
    links[below]++;
    links[above]++;
    savings[below] += card;
    savings[above] += card + 1;
    bridges[below] += +(below === above) * (card + 1);
    sum += card;
  }
  return sum;
}

function drawChance({ cardsLeft, unseenCount }: Table): number {
  return cardsLeft === 0 ? 0 : cardsLeft / unseenCount;
}

/** The lowest score among the seats other than `seat`. */
function bestOther(table: Table, seat: number): number {
  let best = table.score(table.seatAfter(seat));
  for (let turn = 2; turn < table.players; turn++)
    best = Math.min(best, table.score(table.seatAfter(seat, turn)));
  return best;
}

function writeTable(table: Table, viewer: number, unseenSum: number, out: Float32Array, at: number): void {
  const { card, tokens, cardsLeft, players, owner } = table;
  const chance = drawChance(table);
  let rivalPrice = 1000;
  let rivalChips = 1000;
  let rivalWants = 0;
  for (let turn = 1; turn < players; turn++) {
    const rival = table.seatAfter(viewer, turn);
    rivalPrice = Math.min(rivalPrice, table.price(rival) - turn);
    rivalChips = Math.min(rivalChips, table.chips[rival]);
    rivalWants |= +(table.addedPoints(rival) < card);
  }
  const lead = bestOther(table, viewer) - table.score(viewer);
  const leadIfTaken = lead - table.price(viewer);

  out[at++] = card / 32;
  out[at++] = tokens / 16;
  out[at++] = card === NO_CARD ? 0 : clip(tokens / card);
  out[at++] = cardsLeft / 24;
  out[at++] = Math.max(0, 6 - cardsLeft) / 6;
  out[at++] = +(cardsLeft === 0);
  out[at++] = chance;
  out[at++] = cardsLeft === 0 ? 0 : unseenSum / table.unseenCount / 32;
  out[at++] = card === NO_CARD ? 0 : chance * +(owner[card - 1] === UNSEEN);
  out[at++] = chance * +(owner[card + 1] === UNSEEN);
  out[at++] = (players - 3) / 4;
  out[at++] = ((viewer - table.player + players) % players) / players;
  out[at++] = rivalPrice / 16;
  out[at++] = rivalWants;
  out[at++] = Math.min(rivalChips, 8) / 8;
  out[at++] = clip((table.chips[viewer] - rivalChips) / 4);
  out[at++] = lead / 32;
  out[at++] = clip(leadIfTaken / 16);
  out[at] = clip(leadIfTaken / 2);
}

function writeSeat(table: Table, seat: number, meanScore: number, out: Float32Array, at: number): void {
  const { card, owner } = table;
  const chance = drawChance(table);
  const added = table.addedPoints(seat);
  const price = added - table.tokens;
  const chips = table.chips[seat];
  const score = table.score(seat);

  out[at++] = 1;
  out[at++] = added / 32;
  out[at++] = price / 16;
  out[at++] = clip(price / 4);
  out[at++] = chips / 16;
  out[at++] = Math.max(0, 8 - chips) / 8;
  out[at++] = +(chips === 0);
  out[at++] = +(chips === 1);
  out[at++] = +(chips === 2);
  out[at++] = (score - meanScore) / 32;
  out[at++] = clip((score - bestOther(table, seat)) / 16);
  if (card !== NO_CARD) {
    out[at] = +(owner[card - 1] === seat);
    out[at + 1] = +(owner[card + 1] === seat);
    out[at + 2] = owner[card - 1] === UNSEEN && owner[card - 2] === seat ? chance : 0;
    out[at + 3] = owner[card + 1] === UNSEEN && owner[card + 2] === seat ? chance : 0;
  }
  at += 4;
  out[at++] = (chance * links[seat]) / 4;
  out[at++] = (chance * savings[seat]) / 64;
  out[at] = (chance * bridges[seat]) / 32;
}

/** What a player works out before moving: prices, purses, standings and the chances of runs. */
export function derivedEncoder({ seats }: EncoderShape): Encoder {
  return {
    features: [
      ...featureGroup('table', TABLE, BOUNDS, TABLE_SECRETS),
      ...bySeat(0, seats, (turn) =>
        featureGroup(`seat${turn}`, SEAT, BOUNDS, turn > 0 ? SEAT_SECRETS : ['gap']),
      ),
    ],
    write(table, viewer, out, offset) {
      const { players } = table;
      writeTable(table, viewer, scanUnseen(table), out, offset);
      let total = 0;
      for (let seat = 0; seat < players; seat++) total += table.score(seat);
      for (let turn = 0; turn < players; turn++) {
        const at = offset + TABLE.length + turn * SEAT.length;
        writeSeat(table, table.seatAfter(viewer, turn), total / players, out, at);
      }
    },
  };
}
