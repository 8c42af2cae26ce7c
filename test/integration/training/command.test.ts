import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { packageFile } from '../../../io/package-files.js';
import { modelFolder } from '../../../models/files/load.js';
import { train } from '../../../training/train.js';
import { runCli, scratch, startCli } from '../../cli.js';
import { TINY } from '../../training/tiny.js';

describe('nothanks train', () => {
  it('trains into a new folder under runs/, evaluates, and prints how to serve', async () => {
    const cwd = scratch();
    writeFileSync(join(cwd, 'tiny.json'), JSON.stringify(TINY));
    cpSync(packageFile('examples', 'encoder.mjs'), join(cwd, 'runs.mjs'));
    const flags = '--config tiny.json --players 4 --steps 5k --workers 1 --encoder runs.mjs';
    const { code, stdout, stderr } = await runCli(['train', ...flags.split(' ')], { cwd });
    expect(code).toBe(0);
    const [run] = readdirSync(join(cwd, 'runs'));
    expect(stderr).toMatch(/100% \| .* steps\/s \| .* left \| .*% vs threshold:5/);
    expect(stdout).toContain('an equal share is 25.0%');
    expect(stdout).toContain(`serve --model me=${join('runs', run)} --encoder runs.mjs\n`);
    expect(stdout).toMatch(/in each game of the series.*opponent\W+1\W+2\W+3\W/s);
    expect(stdout).toContain('"hands":[[],[],[],[]]');
    const resumed = await runCli(['train', '--resume', run, '--workers', '1'], { cwd: join(cwd, 'runs') });
    expect(resumed.stdout).toContain(`--encoder ${join('..', 'runs.mjs')}\n`);
  });

  it('names the model that an extension keeps, and an earlier one that is clearly stronger', async () => {
    const { folder, config } = await train({ ...TINY, out: scratch(), workers: 1 });
    const path = join(folder, 'past', 'index.json');
    const index = JSON.parse(readFileSync(path, 'utf8'));
    index.models.unshift({ steps: 1, previousSteps: 0, winShare: 1 });
    writeFileSync(path, JSON.stringify(index));
    cpSync(modelFolder('champion-2'), join(folder, 'past', '1'), { recursive: true });
    const steps = `${2 * config.steps}`;
    const { stdout, stderr } = await runCli([
      'train',
      '--resume',
      folder,
      '--steps',
      steps,
      '--workers',
      '1',
    ]);
    expect(stderr).toContain(`is kept as ${folder}@${config.steps}.`);
    expect(stdout).toContain(`${folder}@best, from 1 steps, is stronger: +`);
  });

  it.skipIf(process.platform === 'win32')(
    'says how to resume, with the same timeout and a name that is only text',
    async () => {
      const cwd = scratch();
      writeFileSync(join(cwd, 'tiny.json'), JSON.stringify(TINY));
      const flags = ['--config', 'tiny.json', '--steps', '1B', '--timeout', '30', '--workers', '1'];
      const { child, output, done } = startCli(['train', ...flags, '--out', 'a\x1b[31m'], { cwd });
      await vi.waitUntil(() => output.stderr.includes('Training in'), 60_000);
      child.kill('SIGINT');
      const { stderr } = await done;
      expect(stderr).toContain("train --resume 'a\ufffd[31m' --timeout 30\n");
      expect(stderr).not.toContain('\x1b');
    },
  );

  it.each([
    [['--steps', 'many'], 'Expected a whole number'],
    [['--players', '2'], 'config.players[0] is 2, expected at least 3'],
    [['--rules', 'tactcal'], 'Did you mean "tactical"?'],
    [['--backend', 'gpu'], 'Allowed choices are wasm, tensorflow'],
    [['--config', 'none.yaml'], 'cannot read none.yaml: there is no such file'],
    [['--stepz', '1'], 'Did you mean --steps?'],
  ])('refuses %j and leaves nothing behind', async (flags, message) => {
    const cwd = scratch();
    const { code, stdout, stderr } = await runCli(['train', ...flags], { cwd });
    expect({ code, stdout, files: readdirSync(cwd) }).toEqual({ code: 2, stdout: '', files: [] });
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});
