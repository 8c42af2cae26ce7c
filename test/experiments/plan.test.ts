import { describe, expect, it } from 'vitest';
import { readDocument } from '../../io/documents.js';
import { packageFile } from '../../io/package-files.js';
import { planRuns } from '../../experiments/plan.js';
import { parseAddress } from '../../experiments/queue/connection.js';
import { describeLead, rank } from '../../experiments/ranking.js';

const plan = (file: unknown) => planRuns(file, 'sweep');
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

describe('a sweep file', () => {
  it('crosses variants with the grid and the seeds, over the shared settings', async () => {
    const runs = await plan({
      settings: { preset: 'quick', ppo: { epochs: 2 } },
      variants: { plain: null, wide: { hidden: [128], 'ppo.epochs': 3 } },
      grid: { ppo: { entropy: [0, 0.1] }, 'league.bias': [5] },
      seeds: [7, 8],
    });
    const rows = runs.map(({ variant, config: { seed, hidden, ppo } }) => [
      variant,
      seed,
      hidden,
      ppo.epochs,
      ppo.entropy,
    ]);
    expect(rows).toEqual(
      [7, 8].flatMap((seed) => [
        ['plain, ppo.entropy=0, league.bias=5', seed, [64, 64], 2, 0],
        ['plain, ppo.entropy=0.1, league.bias=5', seed, [64, 64], 2, 0.1],
        ['wide, ppo.entropy=0, league.bias=5', seed, [128], 3, 0],
        ['wide, ppo.entropy=0.1, league.bias=5', seed, [128], 3, 0.1],
      ]),
    );
    expect(runs[7].config).toMatchObject({ steps: 3_000_000, league: { bias: 5 } });
  });

  it('gives every run a folder of its own, inside the sweep, on any file system', async () => {
    const names = ['No league', 'no league', '../../up', '寛', '狭', 'x'.repeat(300)];
    const runs = await plan({ variants: Object.fromEntries(names.map((name) => [name, {}])), seeds: [1] });
    expect(new Set(runs.map(({ name }) => name)).size).toBe(6);
    for (const { name } of runs) expect(name).toMatch(/^[a-z][a-z\d-]{1,80}$/);
  });

  it('evaluates all variants with hidden chips if one trains so, unless it says otherwise', async () => {
    const file = { variants: { open: {}, hidden: { hiddenChips: true } }, seeds: [1] };
    const hidden = async (more: object) =>
      (await plan({ ...file, ...more })).map(({ evalSpec }) => evalSpec.hiddenChips);
    expect(await hidden({})).toEqual([true, true]);
    expect(await hidden({ evaluation: { hiddenChips: false } })).toEqual([undefined, undefined]);
  });

  it('is sound in examples/', async () => {
    const runs = await plan(await readDocument(packageFile('examples', 'ablation.yaml')));
    expect(runs).toHaveLength(18);
    expect(runs.slice(0, 6).map(({ config }) => [config.encoder, config.league.scripted > 0])).toEqual([
      ['profiles', true],
      ['profiles', false],
      ['profiles', true],
      ['profiles', true],
      ['derived', true],
      ['planes', true],
    ]);
  });

  it.each([
    [{ varients: {} }, 'Did you mean "variants"?'],
    [{ grid: { 'ppo.entrpy': [0] } }, 'unknown key "entrpy". Did you mean "entropy"?'],
    [{ grid: { 'ppo.clip': [0.2, -1] } }, 'variant "ppo.clip=-1": settings.ppo.clip is -1'],
    [{ grid: { steps: [] } }, 'expected a list of values'],
    [{ grid: { steps: [5, 5] } }, 'holds 5 twice'],
    [{ grid: { steps: upTo(200), 'ppo.epochs': upTo(100) } }, 'has 60000 runs, expected at most 1000'],
    [{ grid: { seed: [1, 2] } }, 'list the seeds under "seeds"'],
    [{ grid: { steps: [5] }, variants: { a: { steps: 6 } } }, 'sets steps, which the grid also sets'],
    [{ settings: { 'ppo.clip': 1, ppo: { clip: 2 } } }, 'sets "ppo.clip" twice'],
    [{ settings: { preset: 'quik' } }, 'Did you mean "quick"?'],
    [{ grid: Object.fromEntries(upTo(201).map((key) => [key, 1])) }, 'has 201 keys, far more than'],
    [{ seeds: [1, 1] }, 'expected no seed twice'],
    [{ variants: ['a'] }, 'expected names, each with the settings'],
    [{ variants: { a: {}, b: { start: 'nowhere' } } }, 'variant "b": cannot read'],
    [{ variants: { a: { league: { members: ['advise'] } } } }, 'Did you mean "advice"?'],
    [{ evaluation: { against: ['champoin'] } }, 'Did you mean "champion"?'],
    [{ evaluation: { players: 4 } }, 'plays with 3 players, not 4'],
  ])('refuses bad plan %#', async (file, message) => {
    await expect(plan(file)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining(message),
    });
  });
});

describe('the ranking', () => {
  const runWithin =
    (reach: number) =>
    (variant: string, seed: number, players: number, ...shares: number[]) => ({
      variant,
      seed,
      players,
      results: shares.map((winShare, index) => ({
        opponent: `bot ${index}`,
        winShare,
        interval: [winShare - reach, winShare + reach] as [number, number],
        games: 3,
        meanScore: 0,
      })),
    });

  const run = runWithin(0);
  const seeds = (variant: string, ...shares: number[]) =>
    shares.map((share, seed) => run(variant, seed, 3, share));

  // Worked from a table of Student's t: 2.776 for four degrees of freedom, and 4.303 for two.
  it.each([
    [[0.5, 0.51, 0.52], [0.4, 0.41, 0.42], '10.0 points (95% interval: 7.7 to 12.3), a clear margin.'],
    [
      [0.4, 0.5, 0.6],
      [0.3, 0.32, 0.34],
      '18.0 points (95% interval: -7.3 to 43.3). That margin is inside the noise',
    ],
    [[0.5, 0.5], [0.5, 0.5], '0.0 points (95% interval: 0.0 to 0.0). That margin is inside the noise'],
    [[0.9], [0.3, 0.3], '60.0 points. With only one seed, that cannot be told from noise'],
  ])("judges the lead of %j over %j by Welch's t", (a, b, words) => {
    expect(describeLead([...seeds('a', ...a), ...seeds('b', ...b)])).toContain(`"a" leads "b" by ${words}`);
  });

  it('counts the luck of the deals, which equal seeds do not show', () => {
    const runs = [1, 2].flatMap((seed) => [
      runWithin(0.03)('a', seed, 3, 0.5),
      runWithin(0.04)('b', seed, 3, 0.46),
    ]);
    expect(describeLead(runs)).toContain(
      '4.0 points (95% interval: -1.0 to 9.0). That margin is inside the noise',
    );
  });

  it('also looks past the runner-up, and has nothing to say of one variant', () => {
    const runs = [...seeds('c', 0.1, 0.6), ...seeds('a', 0.5, 0.51, 0.52), ...seeds('b', 0.4, 0.41, 0.42)];
    expect(describeLead(runs)).toContain(
      'a clear margin. Its lead over 1 of the other variants is inside the noise.',
    );
    expect(describeLead(seeds('a', 0.5, 0.6))).toBeUndefined();
  });

  it("takes intervals over seeds, by Student's t", () => {
    const [best, worst] = rank([
      run('b', 1, 3, 0.1, 0.2),
      ...[0.4, 0.5, 0.6].map((share, seed) => run('a', seed, 3, share - 0.1, share + 0.1)),
    ]);
    // The tables give 4.303 for two degrees of freedom, and the standard error is 0.1 / √3.
    expect(best).toMatchObject({
      variant: 'a',
      interval: [expect.closeTo(0.2516, 4), expect.closeTo(0.7484, 4)],
    });
    expect(best.results[1].winShare).toBeCloseTo(0.6);
    expect(worst).toMatchObject({ variant: 'b', winShare: expect.closeTo(0.15), interval: null });
  });

  it('measures each table size against its own equal share', () => {
    expect(rank([run('three', 1, 3, 0.35), run('five', 1, 5, 0.3)])[0].variant).toBe('five');
  });
});

describe("a queue's URL", () => {
  it('is read in full, and shown without its login', () => {
    expect(parseAddress('rediss://ann:p%2Fw@[::1]:7000/2')).toEqual({
      login: { username: 'ann', password: 'p/w', tls: {} },
      shown: 'rediss://[::1]:7000/2',
    });
  });

  it.each([
    'http://:secret@a',
    'redis://:sec/ret@a',
    'redis://u:1#secret@a',
    'redis://:secret%@a',
    ':secret@a',
  ])('is refused without being quoted: %s', (url) => {
    expect(() => parseAddress(url)).toThrow(/^the queue is not a URL(?!.*sec)/);
  });
});

it('a sweep takes the benchmark for its members', async () => {
  const [run] = await planRuns({ seeds: [1], evaluation: { against: ['benchmark-1'] } }, 'plan');
  expect(run.evalSpec.against).toHaveLength(10);
  expect(Object.keys(run.evalSpec.checksums)).toEqual(['champion-1', 'champion-2']);
});

it('marks the opponents that a release may change, so that older results against them are stale', async () => {
  const against = ['advice', 'styles', 'mine=mcts:10', 'hard', 'hard+search:10'];
  const [run] = await plan({ seeds: [1], evaluation: { against } });
  const { hard } = run.evalSpec.checksums;
  expect(run.evalSpec.checksums).toEqual({
    hard: expect.stringMatching(/^sha256:\w+$/),
    styles: 'styles, revision 2',
    'mine=mcts:10': 'mcts:10, revision 2',
    'hard+search:10': `${hard}, revision 2`,
  });
});

it('gives a new variant the defaults that the earlier ones had, and none of their choices', async () => {
  const file = {
    variants: { old: { steps: 5000 }, new: { shaping: 0.1 }, quick: { preset: 'quick' } },
    seeds: [1],
  };
  const [old, fresh, quick] = (await plan(file)).map(({ config }) => config);
  const outdated = { encoder: 'habits', series: 1 };
  const earlier = new Map([['old', { config: { ...old, ...outdated, shaping: 0.5 } }]]);
  expect((await planRuns(file, 'sweep', earlier)).map(({ config }) => config)).toEqual([
    { ...old, ...outdated, shaping: 0.5 },
    { ...fresh, ...outdated },
    quick,
  ]);
});
