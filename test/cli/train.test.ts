import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runCli, scratch } from '../cli.js';
import { TINY } from '../training/tiny.js';

describe('nothanks train', () => {
  it('trains into a new folder under runs/, evaluates, and prints how to serve', async () => {
    const cwd = scratch();
    writeFileSync(join(cwd, 'tiny.json'), JSON.stringify(TINY));
    const { code, stdout, stderr } = await runCli(
      ['train', '--config', 'tiny.json', '--players', '4', '--steps', '5k', '--workers', '1'],
      { cwd },
    );
    expect(code).toBe(0);
    const [run] = readdirSync(join(cwd, 'runs'));
    expect(stderr).toMatch(/100% \| .* steps\/s \| .* left \| .*% vs threshold:5/);
    expect(stdout).toContain('an equal share is 25.0%');
    expect(stdout).toContain(`serve --model me=${join('runs', run)}`);
    expect(stdout).toContain('"hands":[[],[],[],[]]');
  });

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
