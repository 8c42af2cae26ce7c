import { expect, it } from 'vitest';
import { loadAgent } from '../../agents/index.js';
import { thresholdPolicy } from '../../agents/baselines.js';
import { encode, MultiAgentEnv, NoThanksEnv, VectorEnv } from '../../env/index.js';
import { profilesOf } from '../../env/profiles.js';
import { Random } from '../../env/random.js';
import { resolveRules } from '../../env/rules.js';
import { Series } from '../../env/series.js';

it.each([3, 7])(
  'at %i players, an observation is `encode` of its position all through a series, within its bounds',
  (players) => {
    const options = { players, series: 10, rules: { maxCard: 20 } };
    const arrays = new MultiAgentEnv({ ...options, observation: 'profiles' });
    const positions = new MultiAgentEnv({ ...options, observation: 'position' });
    const random = new Random(players);
    for (let game = 0; game < 12; game++) {
      const seed = game === 0 ? 1 : undefined;
      let [array, position] = [arrays.reset({ seed }), positions.reset({ seed })];
      while (array.actionMask[1]) {
        if (random.chance(0.2))
          expect(array.observation).toEqual(encode(position.observation, { observation: 'profiles' }));
        expect(arrays.observationSpace.contains(array.observation)).toBe(true);
        const action = +(!array.actionMask[0] || random.chance(0.2));
        [array, position] = [arrays.step(action), positions.step(action)];
      }
    }
  },
);

it('a batch, restored or not, sees what one game at a time does', async () => {
  const options = { series: 3, observation: 'profiles', opponents: [await loadAgent('styles')] } as const;
  const one = new NoThanksEnv(options);
  let batch = new VectorEnv({ ...options, numEnvs: 1 });
  expect(batch.reset({ seed: 4 }).observations).toEqual(one.reset({ seed: 4 }).observation);
  for (let step = 0; step < 200; step++) {
    if (step % 30 === 0) batch = batch.clone();
    const result = one.step(+(step % 5 === 0));
    expect(batch.step([+(step % 5 === 0)]).observations).toEqual(
      (result.terminated ? one.reset() : result).observation,
    );
  }
});

it("profiles come to foresee each seat's own limit, and a new player's after a change", () => {
  const rules = resolveRules(3);
  const random = new Random(1);
  const hits = Array.from({ length: 11 }, () => ({ right: 0, all: 0 }));
  for (let count = 0; count < 20; count++) {
    const series = new Series(rules);
    series.begin({ rules, seats: [null, null, null], games: 11, temperature: 0 }, random);
    for (const [game, tally] of hits.entries()) {
      const seats = (game < 5 ? [4, 9, 16] : [16, 4, 9]).map(thresholdPolicy);
      series.deal(random);
      for (const { table } = series.game; !table.over; series.playOn()) {
        const takes = seats[table.player].takeChance(table, random) === 1;
        const chance = profilesOf(table).takeChance(table);
        tally.right += takes ? chance : 1 - chance;
        tally.all++;
        series.move(takes);
      }
    }
  }
  const foreseen = hits.map(({ right, all }) => right / all);
  expect(foreseen[4]).toBeGreaterThan(0.9);
  expect(foreseen[5]).toBeLessThan(foreseen[4] - 0.03);
  expect(foreseen[10]).toBeGreaterThan(foreseen[5] + 0.03);
});
