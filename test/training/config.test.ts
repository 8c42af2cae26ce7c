import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { periodOf, resolveConfig } from '../../training/config.js';
import { gatherConfig } from '../../training/settings.js';
import { scratch } from '../cli.js';

function fileOf(content: string | Buffer) {
  const config = join(scratch(), 'config');
  writeFileSync(config, content);
  return { config };
}

const YAML = '# comment\r\nsteps: 1.5M\r\nplayers: 4\r\nppo:\r\n  learningRate: 3e-4\r\n';
const JSON_TEXT = '{\r\n\t"steps": "1500k",\r\n\t"players": [4],\r\n\t"ppo": { "learningRate": 3e-4 }\r\n}';

describe('a config', () => {
  it.each([
    ['YAML', YAML],
    ['JSON', JSON_TEXT],
    ['a BOM', `\ufeff${JSON_TEXT}`],
    ['UTF-16 LE', Buffer.from(`\ufeff${YAML}`, 'utf16le')],
    ['UTF-16 BE', Buffer.from(`\ufeff${JSON_TEXT}`, 'utf16le').swap16()],
  ])('is read from %s', async (_, content) => {
    expect(await gatherConfig(fileOf(content), {})).toMatchObject({
      steps: 1_500_000,
      players: [4],
      ppo: { learningRate: 0.0003 },
    });
  });

  it('lays the file over the preset and the flags over both', async () => {
    const config = await gatherConfig(
      { preset: 'strong', ...fileOf(YAML) },
      { players: [5], seed: undefined, ppo: { clip: 0.1 } },
    );
    expect(config).toMatchObject({ steps: 1_500_000, players: [5], hidden: [128, 128] });
    expect(config.ppo).toMatchObject({ games: 4096, learningRate: 0.0003, clip: 0.1 });
  });

  it('is checked as a whole only once the flags are in', async () => {
    const file = fileOf('league: { members: [{ agent: advice, players: 5 }] }');
    expect((await gatherConfig(file, { players: 5 })).players).toEqual([5]);
  });

  it.each([
    [100_000, 15_625],
    [3_000_000, 250_000],
    [14_000_000, 1_000_000],
    [20_000_001, 2_000_000],
  ])('of %i steps is evaluated every %i', (steps, period) => {
    expect(periodOf(resolveConfig({ steps }))).toBe(period);
  });

  it('resolves to itself', () => {
    const config = resolveConfig({ rules: { chips: 5 }, league: { members: ['advice'] } });
    expect(resolveConfig(JSON.parse(JSON.stringify(config)))).toEqual(config);
  });

  it.each([
    ['ppo: { learnigRate: 1 }', 'config.ppo has an unknown key "learnigRate". Did you mean "learningRate"?'],
    [
      'league: { members: [{ agnt: x }] }',
      'config.league.members[0] has an unknown key "agnt". Did you mean "agent"?',
    ],
    ['steps: lots', 'config.steps is "lots", expected a number'],
    ['steps: 0', 'config.steps is 0, expected at least 1'],
    ['players: 8', 'config.players[0] is 8, expected at most 7'],
    ['ppo: { games: 100 }', 'config.ppo.games is 100, expected a multiple of shards (8)'],
    ['ppo: { horizon: 20 }', 'config.ppo.horizon is 20, expected a multiple of minibatches'],
    ['ppo: { games: 65536, horizon: 1024 }', 'expected at most 4194304'],
    ['league: { selfPlay: 0, scripted: 0, snapshots: 0 }', 'expected at least one kind of opponent'],
    ['seed: 1\nseed: 2', 'gives the key "seed" twice (line 2'],
    ['{ "seed": 1', 'is not valid JSON or YAML'],
    ['// mine\n{ "seed": 1 }', '(line 1: "//'],
    ['league: { members: [{ agent: advice, players: 5 }] }', "match none of the run's tables"],
    ['seed:\u00a01\nsteps: 5', '\\u{a0}'],
    ['- 1', 'holds a list of 1, expected settings'],
    ['', 'is empty'],
    [Buffer.from(YAML, 'utf16le'), 'save it as UTF-8'],
    ['#'.repeat(3e6), 'larger than the limit of 2 MB'],
  ])('refuses bad file %#', async (content, message) => {
    await expect(gatherConfig(fileOf(content), {})).rejects.toThrow(message);
  });

  it('suggests a preset', async () => {
    await expect(gatherConfig({ preset: 'quik' }, {})).rejects.toThrow('Did you mean "quick"?');
  });

  it.each([
    [{}, ['easy']],
    [{ players: [3, 5], rules: 'tactical' }, ['easy']],
    [{ rules: { chips: 3 } }, []],
    [{ league: { noHistory: 0.5 } }, ['easy']],
    [{ preset: 'strong' }, ['easy']],
    [{ league: { members: [] } }, []],
    [{ league: { members: ['advice'] } }, ['advice']],
    [{ preset: 'self-play' }, []],
  ])('that starts from a model with %j has the members %j', async (settings, agents) => {
    const { league } = await gatherConfig({}, { start: 'easy', ...settings });
    expect(league.members.map(({ agent }) => agent)).toEqual(agents);
  });
});
