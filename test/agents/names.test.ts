import { mkdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { resolveAgent, strongestAgent } from '../../agents/external/load.js';
import { evaluate } from '../../arena/evaluate.js';
import { resolveRules } from '../../env/rules.js';
import { loadModel } from '../../index.js';
import { AgentRegistry } from '../../serve/api/registry.js';
import { initialState } from '../../training/initial-state.js';
import { gatherConfig } from '../../training/settings.js';
import { scratch } from '../cli.js';
import { writeModel } from '../serve/fixtures.js';

const FOLDERS = [
  'hard',
  'champion',
  'champion-1',
  'advice',
  'benchmark-1',
  'easy+search',
  'ppo',
  'ppo+search',
  'own+search',
];
const [cwd, home] = [process.cwd(), scratch()];
const checksums = new Map();

beforeAll(async () => {
  process.chdir(home);
  mkdirSync('medium');
  for (const [index, folder] of FOLDERS.entries()) {
    mkdirSync(folder);
    writeModel(folder, (index + 1) / 10);
    checksums.set((await resolveAgent(`./${folder}/`)).model.metadata.checksum, folder);
  }
});
afterAll(() => process.chdir(cwd));

/** The folder that a name means, or `built in`, and whether it searches. */
async function meaningOf(name: string) {
  const { model, search } = await resolveAgent(name);
  return `${checksums.get(model?.metadata.checksum) ?? 'built in'}${search ? ', searching' : ''}`;
}

it.each([
  ['hard', ['hard', 'built in']],
  ['advice', ['advice', 'built in']],
  ['hard+search:4', ['hard, searching', 'built in, searching']],
  ['easy+search', ['easy+search', 'built in, searching']],
  ['ppo+search', ['ppo, searching', 'ppo+search']],
])('%s is refused, with a way to write each of its meanings', async (name, meanings) => {
  const { message } = await resolveAgent(name).catch((error) => error);
  const ways = [...message.matchAll(/"([^"]+)" for/g)].map(([, way]) => way);
  expect(await Promise.all(ways.map(meaningOf))).toEqual(meanings);
});

it.each([
  ['medium', 'built in'],
  ['own+search', 'own+search'],
  ['ppo+search:4', 'ppo, searching'],
])('%s has one meaning', async (name, meaning) => {
  expect(await meaningOf(name)).toBe(meaning);
});

it('a name with two meanings is refused as a model, a start and a field of opponents too', async () => {
  await expect(loadModel('hard')).rejects.toThrow('"builtin:hard"');
  await expect(gatherConfig({}, { start: 'hard' })).rejects.toThrow('"./hard"');
  await expect(evaluate({ agent: 'random', against: ['benchmark-1'] })).rejects.toThrow('"./benchmark-1"');
  await expect(resolveAgent('builtin:ppo')).rejects.toThrow('unknown agent "ppo"');
});

it('defaults mean the built-in agents, under their usual names', async () => {
  const coach = await strongestAgent(resolveRules(3));
  expect([coach.name, checksums.has(coach.policy.checksum)]).toEqual(['champion', false]);
  const { results } = await evaluate({ agent: 'random', deals: 2, workers: 1 });
  expect(results.at(-1).opponent).toBe('advice');
  const registry = await AgentRegistry.load({ models: new Map(), timeout: 1 });
  expect(checksums.has(registry.find('hard').policy.checksum)).toBe(false);
  const { judges } = await initialState(await gatherConfig({}, {}));
  expect(judges.at(-1)).toEqual({ kind: 'bot', name: 'advice', bot: 'advice' });
});

it.each(['advice', 'own+search'])(
  'a run that starts from the folder %s has that model in its league',
  async (start) => {
    const [member] = (await initialState(await gatherConfig({}, { start }))).members;
    expect([checksums.get(member.model.metadata.checksum), member.search]).toEqual([start, undefined]);
  },
);
