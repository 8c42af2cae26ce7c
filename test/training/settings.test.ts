import { describe, expect, it } from 'vitest';
import { packageFile } from '../../io/package-files.js';
import { parseText } from '../../io/yaml.js';
import { planRuns } from '../../experiments/plan.js';
import { gatherConfig } from '../../training/settings.js';
import { scratch } from '../cli.js';
import { write } from '../experiments/tiny.js';

const folder = scratch();
const RULES = JSON.stringify(write(folder, 'rules.yaml', 'chips: 5\nexcluded: 20\nremoved:\n'));
const SMALL = packageFile('test', 'fixtures', 'past-v1');
const START = `start: ${JSON.stringify(SMALL)}`;
const fromFile = (text: string, settings = {}, preset?: string) =>
  gatherConfig({ config: write(folder, 'config.yaml', text), preset }, settings);
const sweepOf = (text: string) => planRuns(parseText(text, 'sweep'), 'sweep');

/** Every place that takes settings. */
const READERS: [string, (text: string) => Promise<unknown>][] = [
  ['a config', fromFile],
  ['options', (text) => gatherConfig({}, parseText(text, 'options') as object)],
  ["a sweep's settings", async (text) => (await sweepOf(`settings: ${text}`))[0].config],
  ['a variant', async (text) => (await sweepOf(`variants: { a: ${text} }`))[0].config],
];

describe.each(READERS)('%s', (_, read) => {
  const rules = [{ chips: 5, excluded: [20] }];

  it.each([
    [
      '{ preset: quick, ppo.entropy: 0, ppo: { clip: 0.1 } }',
      '{ steps: 3e6, ppo: { entropy: 0, clip: 0.1 } }',
    ],
    [
      '{ hidden: 1_024, league.members: advice }',
      '{ hidden: [1024], league: { members: [{ agent: advice }] } }',
    ],
    [`{ ${START}, hidden: 2, encoder: derived }`, '{ hidden: [2], encoder: derived }'],
    ['{ evaluation: { against: advice }, start: null }', '{ evaluation: { against: [advice] } }'],
    [`{ rules: [short, ${RULES}] }`, `{ rules: [short, ${JSON.stringify(rules[0])}] }`],
    [
      `{ rules: { rules: ${RULES}, weight: 2 } }`,
      JSON.stringify({ rules: [{ rules: rules[0], weight: 2 }] }),
    ],
    [
      `{ rules: ${RULES}, league.members: { agent: advice, rules: ${RULES} } }`,
      JSON.stringify({ rules, league: { members: [{ agent: 'advice', rules }] } }),
    ],
    [
      '{ preset: self-play, league: null, ppo: { clip: null } }',
      '{ league: { selfPlay: 1, scripted: 0, snapshots: 0 } }',
    ],
  ])('takes %s', async (text, plain) => {
    expect(await read(text)).toMatchObject(parseText(plain, 'plain') as object);
  });

  it.each([
    ['{ hidden: [1,024] }', 'has "1,024", which could be one number or two'],
    ['{ steps: 100.000 }', 'It could mean 100 or 100000'],
    [`{ ${START}, hidden: 64 }`, 'hidden is [64], but the start'],
    [`{ ${START}, encoder: planes, formatVersion: 3 }`, 'has "derived": leave out one of the two'],
    ['{ leage: null }', 'Did you mean "league"?'],
    ['{ ppo: { entrpy: null } }', 'Did you mean "entropy"?'],
    ['{ rules: tactcal }', 'Did you mean "tactical"?'],
    ['{ ppo: 5, ppo.clip: 1 }', 'ppo is 5, expected an object'],
    ['{ __proto__: { steps: 5 } }', 'unknown key "__proto__"'],
  ])('refuses %s', async (text, message) => {
    await expect(Promise.resolve(text).then(read)).rejects.toThrow(message);
  });
});

it('a width with a comma in it is refused in a file, unless a run stored it or quotes settle it', async () => {
  const refusal = 'has a layer of 1 and then one of 536: write 1536 with no comma';
  await expect(fromFile('hidden: [64, 1,536]')).rejects.toThrow(refusal);
  await expect(sweepOf('grid: { hidden: [[1,536]] }')).rejects.toThrow(refusal);
  const stored = await gatherConfig({}, { hidden: [1, 536] });
  for (const text of [JSON.stringify(stored), 'hidden: ["1", 536]'])
    expect((await fromFile(text)).hidden).toEqual([1, 536]);
});

describe('a config', () => {
  it('reads a section, or a whole file, whose lines are commented out as absent', async () => {
    const plain = await gatherConfig({}, {});
    expect(await fromFile('league:\n  # members: [advice]\n')).toEqual(plain);
    expect(await fromFile('# steps: 5\n')).toEqual(plain);
  });

  it('gives way to the flags, also in its preset, but not to a null', async () => {
    expect((await fromFile('preset: strong', {}, 'quick')).steps).toBe(3e6);
    expect(await fromFile('steps: 5\nppo.clip: 0.3', { steps: null, ppo: null })).toMatchObject({
      steps: 5,
      ppo: { clip: 0.3 },
    });
  });

  it('takes its shape and gentler steps from the model that it starts from', async () => {
    const start = SMALL;
    const config = await gatherConfig({ preset: 'strong' }, { start, ppo: { entropy: 0.5 } });
    expect(config).toMatchObject({ hidden: [2], encoder: 'derived', ppo: { entropy: 0.5 } });
    const plain = await gatherConfig({}, {});
    expect((await fromFile('start: elsewhere', { start })).ppo.learningRate).toBeLessThan(
      plain.ppo.learningRate,
    );
  });

  it('takes the tables of that model, with their weights, unless it has its own', async () => {
    const start = packageFile('test', 'fixtures', 'run-v3');
    const rules = [{ rules: 'standard', weight: 3 }, 'short'];
    const league = { members: [{ agent: start }] };
    expect(await gatherConfig({}, { start })).toMatchObject({
      players: [{ players: 3, weight: 2 }, 4],
      rules,
      league,
    });
    expect(await gatherConfig({}, { start, players: 4 })).toMatchObject({ players: [4], rules, league });
  });

  it("lets a run's config.json give way to the shape of a start, but not a flag beside it", async () => {
    const stored = JSON.stringify(await gatherConfig({}, { encoder: 'planes' }));
    expect(await fromFile(stored, { start: SMALL })).toMatchObject({ hidden: [2], encoder: 'derived' });
    await expect(fromFile(stored, { start: SMALL, encoder: 'planes' })).rejects.toThrow(
      'encoder is "planes"',
    );
  });

  it.each([
    ['the file', 'seed: 2', {}],
    ['a flag', '', { seed: 2 }],
  ])('that is long, with its seed in %s, is not taken for a stored one', async (_, line, flags) => {
    const text = `players: 4\nrules: short\nsteps: 9k\nbackend: wasm\nencoder: derived\nhidden: 8\nreward: win\nshaping: 0.2
league: { mixed: 0 }\nevaluation: { deals: 2 }\n${line}
ppo: { shards: 2, lambda: 0.5, clip: 0.1, valueWeight: 1, maxGradientNorm: 2 }`;
    expect((await fromFile(text, flags)).ppo).toMatchObject({
      optimizer: 'muon',
      thinning: 4,
      valueLambda: 0.9,
    });
  });

  it('is migrated before the flags are laid over it', async () => {
    const config = packageFile('test', 'fixtures', 'run-v1', 'config.json');
    expect((await gatherConfig({ config }, { ppo: { lambda: 0.5 } })).ppo).toMatchObject({
      lambda: 0.5,
      valueLambda: 0.8,
    });
  });

  it('merges one member into another', async () => {
    const members = '[&light { agent: advice, weight: 0.05 }, { <<: *light, agent: random }]';
    expect((await fromFile(`league.members: ${members}`)).league.members[1]).toMatchObject({
      agent: 'random',
      weight: 0.05,
    });
  });
});

describe('a sweep', () => {
  it('keeps each variant under its name as written', async () => {
    const runs = await sweepOf(
      'seeds: 4\nvariants:\n  1.10: { steps: 5 }\n  "1.1":\n  __proto__: { steps: 6 }',
    );
    expect(runs.map(({ variant, name }) => [variant, name])).toEqual([
      ['1.10', '1.10-seed-4'],
      ['1.1', '1.1-seed-4'],
      ['__proto__', 'proto-seed-4'],
    ]);
    expect(runs[2].config.steps).toBe(6);
  });

  it('takes empty sections, dotted keys, a rules file and one value for an axis', async () => {
    const text = `settings:\n  rules: ${RULES}\nvariants:\nseeds:\ngrid:\n  steps: 1k\n  ppo.clip:\nevaluation.against: advice\nevaluation.rules: ${RULES}`;
    const runs = await sweepOf(text);
    expect(runs.map(({ name }) => name)).toEqual([1, 2, 3].map((seed) => `steps=1k-seed-${seed}`));
    expect(runs[0].evalSpec).toMatchObject({ against: ['advice'], rules: { chips: 5, excluded: [20] } });
  });
});
