import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ENCODER_NAMES, encoderFor } from '../../../env/encoders/index.js';
import { OBSERVATION_NAMES } from '../../../env/gym/observation.js';
import { Game, MultiAgentEnv } from '../../../env/index.js';
import { Random } from '../../../env/random.js';
import { anyDeal, playRandomly, SEEDED } from '../deals.js';

test.each(OBSERVATION_NAMES)(
  'two games that differ only in who milked a card look alike: %s',
  (observation) => {
    // Seat 1 takes the first card and seat 2 the second. One of the two goes round the table first.
    const views = (hiddenChips: boolean) =>
      ['pppptptp', 'ptpppptp'].map((moves) => {
        const env = new MultiAgentEnv({ observation, hiddenChips, firstPlayer: 0 });
        env.reset({ seed: 1 });
        return Array.from(moves, (move) => env.step(+(move === 't'))).at(-1);
      });
    const [open, hidden] = [views(false), views(true)];
    expect(open[0]).not.toEqual(open[1]);
    expect(hidden[0]).toEqual(hidden[1]);
  },
);

test.each(ENCODER_NAMES)(
  "the secret features of %s are exactly those that others' chips or the history move",
  (name) => {
    const secret = new Set<string>();
    const moved = new Set<string>();
    const property = fc.property(anyDeal, (deal) => {
      const game = Game.deal(deal);
      const { table } = game;
      const random = new Random(deal.seed);
      const encoder = encoderFor(name, table.rules, false);
      const [real, altered] = [0, 1].map(() => new Float32Array(encoder.features.length));
      for (const feature of encoder.features) if (feature.secret) secret.add(feature.name);
      playRandomly(game, deal.seed, () => {
        const viewer = random.below(table.players);
        const [from, to] = [0, 1].map(() => table.seatAfter(viewer, 1 + random.below(table.players - 1)));
        const other = table.clone();
        const chips = random.below(other.chips[from] + 1);
        other.chips[from] -= chips;
        other.chips[to] += chips;
        other.hasHistory = false;
        other.takenCards.subarray(0, other.takenCount).sort();
        other.takenTokens.fill(0);
        encoder.write(table, viewer, real.fill(0), 0);
        encoder.write(other, viewer, altered.fill(0), 0);
        encoder.features.forEach((feature, at) => real[at] !== altered[at] && moved.add(feature.name));
      });
    });
    fc.assert(property, { ...SEEDED, numRuns: 40 });
    expect([...moved].sort()).toEqual([...secret].sort());
  },
);
