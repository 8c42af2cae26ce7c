import { describe, expect, it } from 'vitest';
import { evaluate } from '../../../arena/evaluate.js';
import { initialPopulation } from '../../../training/league/population.js';
import { readCheckpoint } from '../../../training/run/checkpoint.js';
import { train } from '../../../training/train.js';
import { checksumIn, learningOf, stopAfter, TINY, tiny } from '../../training/tiny.js';

describe('a run with the whole league', () => {
  // Games of three cards, so that the styles are rated and bred several times.
  const settings = {
    players: 3,
    rules: { minCard: 10, maxCard: 14, removed: 2, chips: 2 },
    steps: 150_000,
    league: { evolved: 4, responses: 1, rounds: 2, responseSteps: 10_000, outnumber: 0.1 },
    ppo: { ...TINY.ppo, optimizer: 'muon' },
  } as const;

  it('trains its best responses, evolves its styles, and resumes in any phase to the same bits', async () => {
    const whole = await tiny(settings);
    const phases = learningOf(whole.folder).map(({ response }) => response ?? 0);
    expect(phases.filter((phase, index) => phase !== phases[index - 1])).toEqual([0, 1, 0, 2, 0]);
    const { state } = await readCheckpoint(whole.folder);
    expect(state.responses).toHaveLength(2);
    expect(state.population.map(({ genes }) => genes)).not.toEqual(
      initialPopulation(whole.config).map(({ genes }) => genes),
    );

    // It stops just before a response, inside it, at its last iteration, and after the next has joined.
    const stops = [
      phases.indexOf(1),
      phases.indexOf(1) + 2,
      phases.lastIndexOf(1) + 1,
      phases.lastIndexOf(2) + 5,
    ];
    const { folder } = await tiny({ ...settings, ...stopAfter(stops[0]) });
    for (const [index, stop] of stops.slice(1).entries())
      await train({ resume: folder, workers: 1 + (index % 2), ...stopAfter(stop - stops[index]) });
    await train({ resume: folder, workers: 1 });
    expect(await checksumIn(folder)).toBe(await checksumIn(whole.folder));
    expect(learningOf(folder)).toEqual(learningOf(whole.folder));
  });
});

it.each(['margin', 'score'])(
  'training on %s ends with a lower score than the bots that it met',
  async (reward) => {
    const league = { selfPlay: 0, scripted: 0, evolved: 0, snapshots: 0, members: ['threshold:0'] };
    const { folder } = await tiny({ reward, players: 3, rules: 'standard', steps: 200_000, league });
    const score = async (agent: string) =>
      (await evaluate({ agent, against: ['threshold:0'], deals: 100, workers: 1 })).results[0].meanScore;
    expect(await score(folder)).toBeLessThan((await score('threshold:0')) - 20);
  },
);
