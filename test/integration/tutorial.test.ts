// Follows docs/tutorial.md in an empty folder. To be quick it trains for fewer steps than the page, and plays fewer
// deals, so it compares the page's output with the real one in all but the figures.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished, vi } from 'vitest';
import { packageFile } from '../../io/package-files.js';
import { runCli, scratch, startCli } from '../cli.js';
import { codeBlocks, TUTORIAL } from '../pages.js';
import { PATIENT } from '../serve/fixtures.js';

const ADDRESS = 'http://127.0.0.1:8080';
/** Of a flag that is given twice, the last counts. */
const QUICKER: Record<string, string[]> = { train: ['--steps', '20k'], eval: ['--deals', '4'] };

const blocksOf = (language: string) =>
  codeBlocks(language).flatMap(({ page, code }) => (page === TUTORIAL ? [code] : []));

/** The lines of an output that have words, without their figures. Which mistakes are listed varies with the deals. */
const wordingOf = (lines: string[]) =>
  lines
    .filter((line) => /[a-z]/.test(line) && !/^│ \d\. /.test(line))
    .map((line) => line.replace(/[+−-]?\d[\d.]*[kM]?/g, '#').replace(/ +/g, ' '));

it('the tutorial works from start to end', async () => {
  const cwd = scratch();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(packageFile(), join(cwd, 'node_modules', 'nothanks-rl'), 'junction');

  function saveFiles(address: string) {
    for (const code of blocksOf('js'))
      writeFileSync(join(cwd, /^\/\/ (\S+)/.exec(code)![1]), code.replace(ADDRESS, address));
  }

  async function run([program, ...words]: string[]) {
    if (program === 'node') return (await promisify(execFile)(process.execPath, words, { cwd })).stdout;
    const [, ...args] = words;
    if (args[0] === 'serve') {
      const { child, output } = startCli(args, { cwd, env: { PORT: '0', NOTHANKS_HOST: '' } });
      onTestFinished(() => void child.kill('SIGKILL'));
      await vi.waitFor(() => expect(output.stdout, output.stderr).toContain('curl'), PATIENT);
      saveFiles(/http:\S+/.exec(output.stdout)![0]);
      return output.stdout;
    }
    const { code, stdout, stderr } = await runCli([...args, ...(QUICKER[args[0]] ?? [])], { cwd });
    expect(code, stderr).toBe(0);
    return stdout;
  }

  saveFiles(ADDRESS);
  const steps = blocksOf('console').map((block) => block.split('\n'));
  expect(steps.at(-1)![0]).toBe('$ node client.mjs');
  for (const [command, ...shown] of steps) {
    const printed = await run(command.split(' ').slice(1));
    expect(wordingOf(printed.split('\n')), command).toEqual(expect.arrayContaining(wordingOf(shown)));
  }
  expect(existsSync(join(cwd, 'report.html'))).toBe(true);
});
