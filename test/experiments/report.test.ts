import { appendFileSync, cpSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseHTML } from 'linkedom';
import { beforeAll, describe, expect, it } from 'vitest';
import { loadAgent } from '../../agents/external/load.js';
import { evaluate } from '../../arena/evaluate.js';
import { resolveRules } from '../../env/rules.js';
import { modelFolder, openModel } from '../../models/files/load.js';
import { report } from '../../experiments/report/report.js';
import { bandOf, policyMap } from '../../experiments/report/series.js';
import { train } from '../../training/train.js';
import { scratch } from '../cli.js';
import { TINY, write } from './tiny.js';

const NAME = `wide & 'odd'`;

describe('a report', () => {
  const runs = scratch();
  const out = join(scratch(), 'new', 'page.html');
  let document: Document;
  const rows = (table: number) =>
    [...document.querySelectorAll('table')[table].querySelectorAll('tr')].map((row) =>
      [...row.children].map((cell) => cell.textContent),
    );

  beforeAll(async () => {
    for (const seed of [1, 2]) await train({ ...TINY, seed, out: join(runs, `run-${seed}`), workers: 1 });
    const controller = new AbortController();
    const stop = { signal: controller.signal, onProgress: () => controller.abort() };
    await train({ ...TINY, hidden: [16], out: join(runs, NAME), workers: 1, ...stop });
    appendFileSync(join(runs, NAME, 'metrics.jsonl'), '{"iteration":2,"ste');
    await report({ runs: [runs, join(runs, 'run-1')], out });
    document = parseHTML(readFileSync(out, 'utf8')).document;
  });

  it('joins the seeds of one setting, counts a run once, and lists only the settings that differ', () => {
    expect(
      rows(0)
        .slice(1)
        .map((row) => row.slice(0, 2).join(': '))
        .sort(),
    ).toEqual(['hidden=[8]: 2', `${NAME}: 1`]);
    expect(rows(1)[0]).toEqual(['variant', 'hidden']);
    expect(rows(1)).toContainEqual([NAME, '[16]']);
  });

  it('shows a run in progress, with the result that evaluate gives', async () => {
    const { results } = await evaluate({
      agent: join(runs, NAME),
      against: ['advice'],
      deals: 500,
      workers: 1,
    });
    const [share, low, high] = [results[0].winShare, ...results[0].interval].map((end) =>
      (100 * end).toFixed(1),
    );
    const cell = rows(0).find(([name]) => name === NAME)![rows(0)[0].indexOf('advice')];
    expect(cell).toBe(`${share}%${low} to ${high}`);
    expect(rows(3).find(([name]) => name === NAME)![2]).toMatch(/of 1.5k, unfinished$/);
  });

  it('draws a dot for each kept model and rings the best, and says that one seed proves nothing', () => {
    const chart = document.querySelector('[aria-label="Strength of hidden=[8] over its checkpoints"]')!;
    const kept = [1, 2].flatMap((seed) =>
      readdirSync(join(runs, `run-${seed}`, 'past')).filter((name) => /^\d+$/.test(name)),
    );
    expect(chart.querySelectorAll('circle[r="2.5"]')).toHaveLength(kept.length);
    expect(chart.querySelectorAll('circle[r="6"]')).toHaveLength(2);
    const best = basename(modelFolder(join(runs, 'run-2@best')));
    expect(rows(3).find((row) => row.at(-1)!.endsWith('run-2'))).toContain(`@${best}`);
    expect(document.querySelector('.lead')!.textContent).toContain('cannot be told from noise');
  });

  it('replaces a report, and another file only when told to', async () => {
    await report({
      runs: [modelFolder('easy')],
      out: write(scratch(), 'copy.html', readFileSync(out, 'utf8')),
    });
    const notes = write(scratch(), 'notes.html', '<!doctype html>mine');
    await expect(report({ runs: [runs], out: notes })).rejects.toThrow('exists, and is not a report');
    expect(readFileSync(notes, 'utf8')).toBe('<!doctype html>mine');
    await report({ runs: [modelFolder('easy')], out: notes, overwrite: true });
    expect(readFileSync(notes, 'utf8')).toContain('1 run of 1 variant');
  });

  it.each([
    [(file: string) => join(file, 'page.html'), 'a file is in the way'],
    [() => scratch(), 'it is a folder'],
  ])("takes a path that cannot be written for the caller's mistake: %#", async (outAt, problem) => {
    const options = {
      runs: [modelFolder('easy')],
      out: outAt(write(scratch(), 'file', '')),
      overwrite: true,
    };
    await expect(report(options)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining(problem),
    });
  });

  it("holds no code from a folder's name that a terminal or a browser would obey", async () => {
    const folder = join(scratch(), process.platform === 'win32' ? 'a\u202eb' : 'a\x1b[31m\u202eb');
    cpSync(modelFolder('easy'), folder, { recursive: true });
    const { file } = await report({ runs: [folder], out: join(scratch(), 'page.html') });
    expect(readFileSync(file, 'utf8')).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  });

  it('names what it cannot read', async () => {
    const copy = scratch();
    await expect(report({ runs: [join(copy, 'absent')], out })).rejects.toThrow('there is no folder');
    await expect(report({ runs: [copy], out })).rejects.toThrow('there is no run in');
    cpSync(join(runs, 'run-1'), copy, { recursive: true });
    write(copy, 'metrics.jsonl', 'junk\n');
    await expect(report({ runs: [copy], out })).rejects.toThrow(/line 1 of .*metrics.jsonl is damaged/);
  });
});

it('draws a band over the seeds that have got so far, between their own steps', () => {
  const curve = (...pairs: number[][]) => pairs.map(([steps, value]) => ({ steps, value }));
  expect(bandOf([curve([10, 1], [20, 2], [90, 9]), curve([10, 3], [30, 9]), []])).toEqual([
    { steps: 10, value: 2, low: 1, high: 3 },
    { steps: 20, value: 4, low: 2, high: 6 },
    { steps: 90, value: 9, low: 9, high: 9 },
  ]);
});

it('maps the moves that the agent makes', async () => {
  const cells = policyMap([await openModel(modelFolder('champion'))], resolveRules(3));
  const agent = await loadAgent('champion');
  expect(cells).toHaveLength(33 * 25);
  for (const { card, tokens, take } of cells.filter((cell) => cell.tokens % 3 === 0)) {
    const chips = Array(3).fill(11 - tokens / 3);
    const position = { card, tokens, player: 0, hands: [[], [], []], chips, history: [] };
    expect(agent.act(position)).toBe(take > 0.5 ? 'take' : 'pass');
  }
});
