import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MultiAgentEnv, NoThanksEnv, VectorEnv } from '../../../env/index.js';
import { packageFile } from '../../../io/package-files.js';

// The first release wrote the first three. The others start from a position, and the last awaits a next-step reset.
const saved = readFileSync(packageFile('test', 'fixtures', 'env-states-v1.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

test.each(saved)(
  'stored state %#, of a $kind, goes on as it did',
  ({ kind, options, state, action, after }) => {
    const env = new { NoThanksEnv, MultiAgentEnv, VectorEnv }[kind as 'VectorEnv'](options);
    env.restore(state);
    env.restore(JSON.parse(JSON.stringify(env.save())));
    env.step(action);
    expect(env.render()).toEqual(after);
  },
);
