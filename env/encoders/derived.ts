import { MAX_PLAYERS } from '../rules.js';
import { NO_CARD, OUT, type Table, UNSEEN } from '../table.js';
import {
  type Bounds,
  bySeat,
  CARDS_LEFT,
  CHIPS,
  CLIPPED,
  type Encoder,
  type EncoderShape,
  featureGroup,
  lower,
  PRICE,
  within,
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

// By seat, for the table that is being written: what the face-up card adds, the score, and what the unseen cards
// could do for the hand.
const addedPoints = new Int32Array(MAX_PLAYERS);
const scores = new Int32Array(MAX_PLAYERS);
const links = new Int32Array(MAX_PLAYERS);
const savings = new Int32Array(MAX_PLAYERS);
const bridges = new Int32Array(MAX_PLAYERS);

/** Fills the arrays above. */
function scanSeats(table: Table): void {
  const { owner, takenCards, takenCount, players } = table;
  for (let seat = 0; seat < players; seat++) {
    addedPoints[seat] = table.addedPoints(seat);
    scores[seat] = table.score(seat);
    links[seat] = savings[seat] = bridges[seat] = 0;
  }
  for (let index = 0; index < takenCount; index++) {
    const card = takenCards[index];
    const seat = owner[card];
    const below = +(owner[card - 1] === UNSEEN);
    const above = +(owner[card + 1] === UNSEEN);
    links[seat] += below + above;
    savings[seat] += below * card + above * (card + 1);
    bridges[seat] += (above & +(owner[card + 2] === seat)) * (card + 2);
  }
}

function drawChance({ cardsLeft, unseenCount }: Table): number {
  return cardsLeft === 0 ? 0 : cardsLeft / unseenCount;
}

function writeTable(table: Table, viewer: number, out: Float32Array, at: number): void {
  const { card, tokens, cardsLeft, players, owner, chips, unseen, unseenCount } = table;
  const chance = drawChance(table);
  let rivalPrice = 1000;
  let rivalChips = 1000;
  let rivalScore = 10_000;
  let rivalWants = 0;
  for (let turn = 1; turn < players; turn++) {
    const rival = table.seatAfter(viewer, turn);
    rivalPrice = lower(rivalPrice, addedPoints[rival] - tokens - turn);
    rivalChips = lower(rivalChips, chips[rival]);
    rivalScore = lower(rivalScore, scores[rival]);
    rivalWants |= +(addedPoints[rival] < card);
  }
  const lead = rivalScore - scores[viewer];
  const leadIfTaken = lead - addedPoints[viewer] + tokens;
  let unseenSum = 0;
  for (let index = 0; index < unseenCount; index++) unseenSum += unseen[index];

  out[at++] = card / 32;
  out[at++] = tokens / 16;
  out[at++] = card === NO_CARD ? 0 : lower(tokens, card) / card;
  out[at++] = cardsLeft / 24;
  out[at++] = (6 - lower(6, cardsLeft)) / 6;
  out[at++] = +(cardsLeft === 0);
  out[at++] = chance;
  out[at++] = cardsLeft === 0 ? 0 : unseenSum / unseenCount / 32;
  out[at++] = card === NO_CARD ? 0 : chance * +(owner[card - 1] === UNSEEN);
  out[at++] = chance * +(owner[card + 1] === UNSEEN);
  out[at++] = (players - 3) / 4;
  out[at++] = ((viewer - table.player + players) % players) / players;
  out[at++] = rivalPrice / 16;
  out[at++] = rivalWants;
  out[at++] = lower(rivalChips, 8) / 8;
  out[at++] = within(chips[viewer] - rivalChips, 4) / 4;
  out[at++] = lead / 32;
  out[at++] = within(leadIfTaken, 16) / 16;
  out[at] = within(leadIfTaken, 2) / 2;
}

function writeSeats(table: Table, viewer: number, out: Float32Array, at: number): void {
  const { card, tokens, owner, players } = table;
  const chance = drawChance(table);
  let total = 0;
  let best = 10_000;
  let second = 10_000;
  for (let seat = 0; seat < players; seat++) {
    const score = scores[seat];
    total += score;
    second = lower(second, best + score - lower(best, score));
    best = lower(best, score);
  }
  // The owners of the card's neighbours, and of the cards beyond those that are unseen.
  const below = card === NO_CARD ? OUT : owner[card - 1];
  const above = card === NO_CARD ? OUT : owner[card + 1];
  const farBelow = below === UNSEEN ? owner[card - 2] : OUT;
  const farAbove = above === UNSEEN ? owner[card + 2] : OUT;

  for (let turn = 0; turn < players; turn++) {
    const seat = table.seatAfter(viewer, turn);
    const price = addedPoints[seat] - tokens;
    const chips = table.chips[seat];
    const score = scores[seat];
    const bestOther = best + +(score === best) * (second - best);
    out[at++] = 1;
    out[at++] = addedPoints[seat] / 32;
    out[at++] = price / 16;
    out[at++] = within(price, 4) / 4;
    out[at++] = chips / 16;
    out[at++] = (8 - lower(8, chips)) / 8;
    out[at++] = +(chips === 0);
    out[at++] = +(chips === 1);
    out[at++] = +(chips === 2);
    out[at++] = (score - total / players) / 32;
    out[at++] = within(score - bestOther, 16) / 16;
    out[at++] = +(below === seat);
    out[at++] = +(above === seat);
    out[at++] = chance * +(farBelow === seat);
    out[at++] = chance * +(farAbove === seat);
    out[at++] = (chance * links[seat]) / 4;
    out[at++] = (chance * savings[seat]) / 64;
    out[at++] = (chance * bridges[seat]) / 32;
  }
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
      scanSeats(table);
      writeTable(table, viewer, out, offset);
      writeSeats(table, viewer, out, offset + TABLE.length);
    },
  };
}
