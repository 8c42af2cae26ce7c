import { MAX_PLAYERS } from '../rules.js';
import { NO_CARD, OUT, type Table, UNSEEN } from '../table.js';
import {
  type Bounds,
  CARDS_LEFT,
  CHIPS,
  CLIPPED,
  type Declare,
  declaredBy,
  type Encoder,
  type EncoderShape,
  lower,
  PRICE,
  SECRET,
  UNIT,
  within,
} from './encoder.js';

const CARD: Bounds = ({ maxCard }) => [0, maxCard / 32];
const SCORE_GAP: Bounds = ({ players, chips, maxCard }) => {
  // The worst hand holds every second card, from the highest down.
  const widest = (maxCard + 1) ** 2 / 4 + players * chips;
  return [-widest / 32, widest / 32];
};
const RIVAL_PRICE: Bounds = (rules) => [PRICE(rules)[0] - rules.players / 16, PRICE(rules)[1]];
const ADDED: Bounds = ({ maxCard }) => [-maxCard / 32, maxCard / 32];
const LINKS: Bounds = ({ maxCard }) => [0, maxCard / 4];
const SAVINGS: Bounds = ({ maxCard }) => [0, (maxCard * (maxCard + 2)) / 64];
const BRIDGES: Bounds = ({ maxCard }) => [0, (maxCard * (maxCard + 1)) / 64];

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

function writeTable(table: Table, viewer: number, out: Float32Array, at: number, declare?: Declare): void {
  const { card, tokens, cardsLeft, players, owner, chips, unseenSum, unseenCount } = table;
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

  declare?.('card', 'the card / 32', CARD);
  out[at++] = card / 32;
  declare?.('tokens', 'tokens / 16', CHIPS);
  out[at++] = tokens / 16;
  declare?.('tokensPerPoint', 'clip(tokens / card)');
  out[at++] = card === NO_CARD ? 0 : lower(tokens, card) / card;
  declare?.('cardsLeft', 'cards left / 24', CARDS_LEFT);
  out[at++] = cardsLeft / 24;
  declare?.('endNear', 'max(0, 6 − cards left) / 6');
  out[at++] = (6 - lower(6, cardsLeft)) / 6;
  declare?.('lastCard', '1 if no cards are left');
  out[at++] = +(cardsLeft === 0);
  declare?.('drawChance', 'chance');
  out[at++] = chance;
  declare?.('meanUnseen', 'the mean unseen card / 32, if cards are left', CARD);
  out[at++] = cardsLeft === 0 ? 0 : unseenSum / unseenCount / 32;
  declare?.('lowerUnseen', 'chance, if card − 1 is unseen');
  out[at++] = card === NO_CARD ? 0 : chance * +(owner[card - 1] === UNSEEN);
  declare?.('upperUnseen', 'chance, if card + 1 is unseen');
  out[at++] = chance * +(owner[card + 1] === UNSEEN);
  declare?.('players', '(players − 3) / 4');
  out[at++] = (players - 3) / 4;
  declare?.('wait', 'passes until the viewer moves / players');
  out[at++] = ((viewer - table.player + players) % players) / players;
  declare?.('rivalPrice', "the rivals' lowest next price / 16", RIVAL_PRICE);
  out[at++] = rivalPrice / 16;
  declare?.('rivalWants', "1 if the card touches a rival's run");
  out[at++] = rivalWants;
  declare?.('rivalChips', "clip(the poorest rival's chips / 8)", UNIT, SECRET);
  out[at++] = lower(rivalChips, 8) / 8;
  declare?.('safeRounds', "clip((own chips − the poorest rival's) / 4)", CLIPPED, SECRET);
  out[at++] = within(chips[viewer] - rivalChips, 4) / 4;
  declare?.('lead', 'lead / 32', SCORE_GAP, SECRET);
  out[at++] = lead / 32;
  declare?.('leadIfTaken', 'clip((lead − own price) / 16)', CLIPPED, SECRET);
  out[at++] = within(leadIfTaken, 16) / 16;
  declare?.('leadsIfTaken', 'clip((lead − own price) / 2)', CLIPPED, SECRET);
  out[at] = within(leadIfTaken, 2) / 2;
}

/** `declareAt` gives what declares the features of the seat so many turns after the viewer, if any. */
function writeSeats(
  table: Table,
  viewer: number,
  out: Float32Array,
  at: number,
  declareAt?: (turn: number) => Declare | undefined,
): void {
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
    const declare = declareAt?.(turn);
    const isRival = turn > 0;
    const seat = table.seatAfter(viewer, turn);
    const price = addedPoints[seat] - tokens;
    const chips = table.chips[seat];
    const score = scores[seat];
    const bestOther = best + +(score === best) * (second - best);
    declare?.('present', '1');
    out[at++] = 1;
    declare?.('added', 'points that the card adds / 32', ADDED);
    out[at++] = addedPoints[seat] / 32;
    declare?.('price', 'price / 16', PRICE);
    out[at++] = price / 16;
    declare?.('priceSign', 'clip(price / 4)', CLIPPED);
    out[at++] = within(price, 4) / 4;
    declare?.('chips', 'chips / 16', CHIPS, isRival);
    out[at++] = chips / 16;
    declare?.('fewChips', 'max(0, 8 − chips) / 8', UNIT, isRival);
    out[at++] = (8 - lower(8, chips)) / 8;
    declare?.('noChips', '1 with no chips', UNIT, isRival);
    out[at++] = +(chips === 0);
    declare?.('oneChip', '1 with one chip', UNIT, isRival);
    out[at++] = +(chips === 1);
    declare?.('twoChips', '1 with two chips', UNIT, isRival);
    out[at++] = +(chips === 2);
    declare?.('score', '(score − the mean score) / 32', SCORE_GAP, isRival);
    out[at++] = (score - total / players) / 32;
    declare?.('gap', 'clip((score − the best other score) / 16)', CLIPPED, SECRET);
    out[at++] = within(score - bestOther, 16) / 16;
    declare?.('holdsLower', '1 if it holds card − 1');
    out[at++] = +(below === seat);
    declare?.('holdsUpper', '1 if it holds card + 1');
    out[at++] = +(above === seat);
    declare?.('gapBelow', 'chance, if it holds card − 2 and card − 1 is unseen');
    out[at++] = chance * +(farBelow === seat);
    declare?.('gapAbove', 'chance, if it holds card + 2 and card + 1 is unseen');
    out[at++] = chance * +(farAbove === seat);
    declare?.('links', 'chance × the ends of its runs that unseen cards would extend / 4', LINKS);
    out[at++] = (chance * links[seat]) / 4;
    declare?.('savings', 'chance × the sum over unseen cards of (card − points added) / 64', SAVINGS);
    out[at++] = (chance * savings[seat]) / 64;
    declare?.('bridges', 'chance × the points shed by unseen cards that would join two runs / 32', BRIDGES);
    out[at++] = (chance * bridges[seat]) / 32;
  }
}

const TABLE = declaredBy('table', (table, out, declare) => writeTable(table, 0, out, 0, declare));
const SEATS = Array.from({ length: MAX_PLAYERS }, (_, turn) =>
  declaredBy(`seat${turn}`, (table, out, declare) =>
    writeSeats(table, 0, out, 0, (at) => (at === turn ? declare : undefined)),
  ),
);

/** What a player works out before moving: prices, purses, standings and the chances of runs. */
export function derivedEncoder({ seats }: EncoderShape): Encoder {
  return {
    features: [...TABLE, ...SEATS.slice(0, seats).flat()],
    write(table, viewer, out, offset) {
      scanSeats(table);
      writeTable(table, viewer, out, offset);
      writeSeats(table, viewer, out, offset + TABLE.length);
    },
  };
}
