import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadAgent } from '../../../agents/index.js';
import { MultiAgentEnv, NoThanksEnv, VectorEnv } from '../../../env/index.js';
import { packageFile } from '../../../io/package-files.js';

// Of version 1, the last three start from a position, and one awaits a next-step reset. Those of version 2 are in the third
// game of a series.
const saved = ['env-states-v1.jsonl', 'env-states-v2.jsonl']
  .flatMap((file) =>
    readFileSync(packageFile('test', 'fixtures', file), 'utf8')
      .trim()
      .split('\n'),
  )
  .map((line) => JSON.parse(line));

test.each(saved)(
  'stored state %#, of a $kind, goes on as it did',
  async ({ kind, options, state, action, after }) => {
    options.opponents &&= await Promise.all(options.opponents.map((name: string) => loadAgent(name)));
    const env = new { NoThanksEnv, MultiAgentEnv, VectorEnv }[kind as 'VectorEnv'](options);
    env.restore(state);
    env.restore(JSON.parse(JSON.stringify(env.save())));
    env.step(action);
    expect(env.render()).toEqual(after);
  },
);

test('a state of version 1 against styles, which are drawn before the deck, has the same table', async () => {
  const env = new NoThanksEnv({ opponents: [await loadAgent('styles')] });
  env.restore({
    formatVersion: 1,
    players: 3,
    rules: {},
    firstPlayer: null,
    episode: {
      dealRandom: [1190099971, 930932418, 633432071, 16],
      agentRandom: [-1386787759, -1115090606, 2093182623, 20],
      round: 0,
      moves: 'pppppppppttpptptpppppppptppttp',
    },
    terminated: false,
  });
  expect(env.render().split('\n')).toEqual([
    'Card 19 with 1 token, 16 cards to come',
    '> seat 0  chips  14  score  15  29-30',
    '  seat 1  chips  13  score  25  6-7 32',
    '  seat 2  chips   5  score  23  13 15',
  ]);
});
