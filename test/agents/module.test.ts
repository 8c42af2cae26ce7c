import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadAgent, startAgent } from '../../agents/external/load.js';
import { evaluate, type EvaluateOptions } from '../../arena/evaluate.js';
import { VectorEnv } from '../../env/gym/vector-env.js';
import { packageFile } from '../../io/package-files.js';
import { botFile, shownPosition, thresholdMove } from '../arena/bots.js';

const options = { against: ['random'], deals: 10, seed: 1 };
const resultsOf = async (more: EvaluateOptions) => (await evaluate({ ...options, ...more })).results;

test('a file plays the same games as the bot it imitates, in its own process or on the caller’s thread', async () => {
  const source = `${thresholdMove.toString()}\nexport default (position) => thresholdMove(position, 5);`;
  const expected = await resultsOf({ agent: 'threshold:5' });
  expect(await resultsOf({ agent: botFile(source) })).toEqual(expected);
  expect(await resultsOf({ agent: await loadAgent(botFile(source, 'plain.mjs')) })).toEqual(expected);
});

test('a bot may be CommonJS, wait, answer with numbers and toss seeded coins', async () => {
  const agent = botFile('module.exports = async (_, random) => (random.next() < 0.2 ? 1 : 0);', 'bot.cjs');
  expect(await resultsOf({ agent })).toEqual(await resultsOf({ agent }));
});

test('the example beats threshold:5', async () => {
  const agent = await loadAgent(packageFile('examples', 'bot.mjs'));
  expect(
    (await evaluate({ agent, against: ['threshold:5'], deals: 30 })).results[0].interval[0],
  ).toBeGreaterThan(1 / 3);
});

test.each([
  ['for (;;);', 'timed out after 0.3 s', 0.3],
  ['await new Promise(() => {});', 'timed out after 0.3 s', 0.3],
  ['throw new Error("oops");', 'threw: oops', 10],
  ['process.exit(0);', 'exited with code 0', 10],
  ['return "Take";', 'answered "Take", expected "pass" or "take"', 10],
  ['return () => "take";', 'answered an object', 10],
])('a bot that does `%s` ends the match with its name and the position', async (fault, problem, timeout) => {
  const agent = botFile(
    `export default async ({ tokens }) => { if (tokens === 4) { ${fault} } return 'pass'; };`,
  );
  const error = await evaluate({ agent, against: ['threshold:0'], deals: 3, timeout }).catch(
    (thrown) => thrown,
  );
  expect(error.name).toBe('AgentError');
  expect(error.message).toContain(`agent ${JSON.stringify(agent)} ${problem}`);
  expect(shownPosition(error).tokens).toBe(4);
});

test.each(['for (;;);', 'return new Promise(() => {});', 'process.exit(0);', 'throw 1;'])(
  'a quick bot that does `%s` in the middle of a batch is blamed for that very position',
  async (fault) => {
    const agent = botFile(`
      import { writeFileSync } from 'node:fs';
      let moves = 0;
      export default (position) => {
        if (++moves < 777) return 'pass';
        writeFileSync(new URL(import.meta.url + '.json'), JSON.stringify(position));
        ${fault}
      };`);
    const error = await evaluate({ ...options, agent, deals: 100, timeout: 0.5 }).catch((thrown) => thrown);
    expect(shownPosition(error)).toEqual(JSON.parse(readFileSync(`${agent}.json`, 'utf8')));
  },
);

test.each([
  ['export const act = () => "take";', 'its default export is nothing, expected a function'],
  ['export default (', 'Unexpected end of input'],
])('the file `%s` is refused', async (source, problem) => {
  const agent = botFile(source);
  await expect(evaluate({ agent })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(`cannot load the bot ${agent}: ${problem}`),
  });
});

test('a missing file is named', async () => {
  await expect(loadAgent('nobody.js')).rejects.toThrow(
    'cannot load the bot nobody.js: there is no such file',
  );
});

test("in a process of its own, a bot tosses its coins from each game's seed, however many are played at once", async () => {
  const agent = await startAgent(botFile('export default (_, random) => +(random.next() < 0.3);'), {
    ask: 'sync',
  });
  const firstGame = (count: number) => {
    const env = new VectorEnv({ numEnvs: count, opponents: [agent] });
    const { length } = env.reset({ seed: 4 }).observations;
    return Array.from({ length: 8 }, () =>
      env.step(Array(count).fill(0)).observations.slice(0, length / count),
    );
  };
  expect(firstGame(3)).toEqual(firstGame(1));
  await agent.close?.();
});
