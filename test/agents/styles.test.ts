import { expect, it } from 'vitest';
import { loadAgent } from '../../agents/index.js';
import { Styles } from '../../agents/styles.js';
import { type Agent, NoThanksEnv } from '../../env/index.js';
import { agentFrom } from './policies.js';

function playOut(env: NoThanksEnv) {
  let result = env.step('pass');
  while (!result.terminated) result = env.step('pass');
  return result.info.scores!;
}

/** How much seat 1's final score varies from game to game. */
function spreadOf(opponent: Agent) {
  const env = new NoThanksEnv({ opponents: [opponent] });
  const scores = Array.from({ length: 300 }, (_, seed) => (env.reset({ seed }), playOut(env)[1]));
  const mean = scores.reduce((sum, score) => sum + score) / scores.length;
  return Math.sqrt(scores.reduce((sum, score) => sum + (score - mean) ** 2, 0) / scores.length);
}

it('keeps one style through a game, so its games differ more than with a style for each move', async () => {
  const byMove = agentFrom('blend', {
    takeChance: (table, random) => new Styles().takeChance(table, random),
  });
  expect(spreadOf(await loadAgent('styles'))).toBeGreaterThan(1.2 * spreadOf(byMove));
});

it('meets the same styles after a game is saved and restored', async () => {
  const [env, twin] = await Promise.all(
    [0, 1].map(async () => new NoThanksEnv({ opponents: [await loadAgent('styles')] })),
  );
  env.reset({ seed: 1 });
  env.step('pass');
  twin.restore(env.save());
  expect(playOut(twin)).toEqual(playOut(env));
});
