import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, it } from 'vitest';
import { analyze } from '../../agents/advice/analysis.js';
import { loadAgent } from '../../agents/load.js';
import { type DealOptions, Game } from '../../env/game.js';
import type { Position } from '../../env/position.js';
import { botFile, thresholdMove } from '../arena/bots.js';
import { expectProblem, serve } from './fixtures.js';

/** The last card of a game, after ten whole ones. */
function lastOfSeries(options: DealOptions = {}): Position {
  const earlier = [];
  for (let seed = 0; ; seed++) {
    const game = Game.deal({ ...options, seed });
    let position = game.position();
    for (; !game.over; game.play(thresholdMove(position, 12))) position = game.position();
    if (seed === 10) return { ...position, earlier, totals: position.hands.map((_, seat) => 500 + seat) };
    earlier.push(game.position().history!);
  }
}

const position = lastOfSeries();
const { earlier, totals } = position;
const reader = botFile(`export default ({ earlier, totals }) =>
  JSON.stringify([earlier, totals]) === '${JSON.stringify([earlier, totals])}' ? 'pass' : 'take';`);
const { post, send } = await serve({ models: { advice: 'advice', reader } });
const FIRST = { card: 30, tokens: 0, player: 0, hands: [[], [], []], chips: [11, 11, 11], history: [] };

it.each(['champion', 'champion+search:20'])('%s decides in a series as the library does', async (agent) => {
  const local = await loadAgent(agent);
  const ahead = { ...FIRST, earlier, totals: [400, 500, 500] };
  const { body } = await post('/v1/act', { position: ahead, agent, seed: 1 });
  expect(body).toEqual(local.decide(ahead, { seed: 1 }));
  expect(body.winShares).not.toEqual(local.decide(FIRST, { seed: 1 }).winShares);
});

it('an analysis counts the totals', async () => {
  const behind = { ...position, totals: [900, 0, 900] };
  const { body } = await post('/v1/analyze', { position: behind });
  expect(body).toEqual(analyze(behind, { agent: await loadAgent('advice') }));
  expect(body.take.winShares).toEqual([0, 1, 0].map((share) => expect.closeTo(share, 9)));
});

it('a served bot is shown both fields', async () => {
  const positions = [{ ...FIRST, earlier, totals }, FIRST];
  const { body } = await post('/v1/act/batch', { positions, agent: 'reader' });
  expect(body.decisions).toMatchObject([{ action: 'pass' }, { action: 'take' }]);
});

it('a batch holds the 200 positions that the manual promises, at the largest table', async () => {
  const largest = lastOfSeries({ players: 7 });
  expect(JSON.stringify(largest).length).toBeLessThan(9500);
  const { body } = await post('/v1/act/batch', { positions: Array(200).fill(largest) });
  expect(body.decisions).toHaveLength(200);
});

it('ten earlier games of the largest deck fit', async () => {
  const longest = lastOfSeries({ players: 7, rules: { minCard: 1, maxCard: 60, removed: 0 } });
  expect((await post('/v1/act', { position: longest })).status).toBe(200);
});

it.each([
  [{ earlier: [...earlier!, earlier![0]] }, 'send the latest'],
  [{ earlier: [earlier![0].slice(1)] }, 'earlier[0]'],
  [{ totals: [1, 2] }, 'totals'],
])('a series that cannot be is refused: %#', async (fields, detail) => {
  expectProblem(
    await post('/v1/act', { position: { ...position, ...fields } }),
    422,
    'invalid_position',
    detail,
  );
});

it('OpenAPI describes both fields', async () => {
  const fits = new Ajv2020().compile((await send('/openapi.json')).body.components.schemas.Position);
  expect(fits(position)).toBe(true);
  expect(fits({ ...position, earlier: [...earlier!, earlier![0]] })).toBe(false);
  expect(fits({ ...position, totals: ['1'] })).toBe(false);
});
