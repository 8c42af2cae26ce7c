import { expect, test } from 'vitest';
import { analyze } from '../../agents/advice/analysis.js';
import { loadAgent } from '../../agents/external/load.js';
import { evaluate } from '../../arena/evaluate.js';
import type { Position } from '../../env/position.js';
import { readPosition } from '../../env/read-position.js';

// No model plays these cards, so the adviser is `advice`, whose moves are fixed.
const options = { rules: { minCard: 3, maxCard: 40, removed: 14 }, against: ['threshold:10'], explain: true };

test('a fault planted in the adviser is the costliest habit, and costs about what it loses', async () => {
  const advice = await loadAgent('advice');
  const isFault = (position: Position) =>
    readPosition(position).table.price() >= 16 &&
    position.chips[position.player] > 10 &&
    position.tokens === 2;
  const agent = {
    name: 'flawed',
    act: (position: Position) => (isFault(position) ? 'take' : advice.act(position)),
  };
  const flawed = await evaluate({ ...options, agent, deals: 400 });
  const sound = await evaluate({ ...options, agent: 'advice', deals: 400 });
  expect(sound.explanation).toEqual({ adviser: 'advice', games: 1200, habits: [] });

  const [worst] = flawed.explanation!.habits;
  expect(worst).toMatchObject({
    action: 'take',
    description: 'takes at a price of 16 or more, with 11 chips or more',
  });
  expect(isFault(worst.position)).toBe(true);
  expect(analyze(worst.position, { agent: advice }).action).toBe('pass');
  const loss = sound.results[0].winShare - flawed.results[0].winShare;
  expect(loss).toBeGreaterThan(0.15);
  expect(Math.abs(worst.cost - loss)).toBeLessThan(0.07);
});

test('under hidden chips, the examples are positions as the agent saw them', async () => {
  const { explanation } = await evaluate({
    agent: 'random',
    against: ['advice'],
    deals: 1,
    explain: true,
    hiddenChips: true,
  });
  expect(explanation!.adviser).toBe('champion');
  expect(explanation!.habits.length).toBeGreaterThan(0);
  for (const { position } of explanation!.habits)
    expect(position.chips.filter((purse) => purse === null)).toHaveLength(2);
});

test('the examples from a series for the total come from its last game, and carry the earlier ones', async () => {
  const options = { agent: 'threshold:0', against: ['advice'], deals: 20, series: 2, totals: true };
  const { games, habits } = (await evaluate({ ...options, explain: true })).explanation!;
  expect([games, habits.length > 0]).toEqual([60, true]);
  for (const { position } of habits)
    expect(position).toMatchObject({ earlier: { length: 1 }, totals: { length: 3 } });
});
