import { NO_CARD } from '../table.js';
import { bySeat, type Encoder, type EncoderShape, featureGroup } from './encoder.js';

/** The table as it is: one plane for the face-up card and one for each hand. */
export function planesEncoder({ seats, minCard, maxCard }: EncoderShape): Encoder {
  const cards = Array.from({ length: maxCard - minCard + 1 }, (_, index) => `card${minCard + index}`);
  const tableWidth = 2 + cards.length;
  const seatWidth = 3 + cards.length;
  return {
    features: [
      ...featureGroup('table', ['tokens', 'cardsLeft', ...cards]),
      ...bySeat(0, seats, (turn) =>
        featureGroup(`seat${turn}`, ['present', 'toMove', 'chips', ...cards], turn > 0 ? ['chips'] : []),
      ),
    ],
    write(table, viewer, out, offset) {
      const { players, owner, takenCards, takenCount } = table;
      out[offset] = table.tokens / 16;
      out[offset + 1] = table.cardsLeft / 24;
      if (table.card !== NO_CARD) out[offset + 2 + table.card - minCard] = 1;
      const firstSeat = offset + tableWidth;
      for (let turn = 0; turn < players; turn++) {
        const seat = table.seatAfter(viewer, turn);
        const at = firstSeat + turn * seatWidth;
        out[at] = 1;
        out[at + 1] = +(seat === table.player);
        out[at + 2] = table.chips[seat] / 16;
      }
      for (let index = 0; index < takenCount; index++) {
        const card = takenCards[index];
        const ahead = owner[card] - viewer;
        // Adds `players` to a negative difference without a branch, which could not be predicted.
        const turn = ahead + (players & (ahead >> 31));
        out[firstSeat + turn * seatWidth + 3 + card - minCard] = 1;
      }
    },
  };
}
