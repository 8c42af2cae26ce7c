import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageFile } from '../io/package-files.js';
import { cleanups } from './cleanups.js';

export const CLI = packageFile('dist', 'cli', 'main.js');

/** Starts the built command. `done` gives its exit code and output, and `output` fills as it runs. */
export function startCli(
  args: string[],
  options: { input?: string | Buffer; cwd?: string; env?: object } = {},
) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  child.stdin.on('error', () => {}).end(options.input);
  const done = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) =>
    child.on('close', (code) => resolve({ code, ...output })),
  );
  return { child, output, done };
}

export const runCli: (...args: Parameters<typeof startCli>) => ReturnType<typeof startCli>['done'] = (
  ...args
) => startCli(...args).done;

/** An empty folder, with a space in its path, that is removed after the file's tests. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'nothanks test-'));
  cleanups.push(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
