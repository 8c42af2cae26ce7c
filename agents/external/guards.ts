// Keeps a bot that runs on the caller's thread from garbling the output, ending the process or leaving children.
// Each guard acts only inside the bot's own code. It stops accidents, and is no sandbox.
import { AsyncLocalStorage } from 'node:async_hooks';
import childProcess, { type ChildProcess, type SpawnSyncOptions } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { codeOf } from '../../input/errors.js';
import { HAS_GROUPS, killGroup, startReaper } from './line-process.js';
import { DEFAULT_TIMEOUT, timedOut } from './outside.js';

/** Holds true in a bot's code, and in the timers and promises that it starts. */
const insideBot = new AsyncLocalStorage<boolean>();
let isInstalled = false;

type Call = (...args: unknown[]) => unknown;

/** Makes a bot's calls of `owner[name]` go to `guard`. */
function intercept<Owner extends object>(
  owner: Owner,
  name: keyof Owner,
  guard: (original: Call, args: unknown[]) => unknown,
): void {
  const original = (owner[name] as Call).bind(owner);
  const guarded: Call = (...args) => (insideBot.getStore() ? guard(original, args) : original(...args));
  Reflect.set(owner, name, guarded);
}

/** The arguments of a `child_process` function, with `defaults` among its options and its stdout kept off ours. */
function redirected(args: readonly unknown[], defaults: SpawnSyncOptions = {}): unknown[] {
  const isOptions = (arg: unknown): arg is SpawnSyncOptions => Object(arg) === arg && !Array.isArray(arg);
  const options = { ...defaults, ...args.find(isOptions) };
  const stdio = options.stdio === 'inherit' ? ([0, 1, 2] as const) : options.stdio;
  if (typeof stdio === 'object') {
    options.stdio = stdio.map((to, fd) =>
      to === 1 || to === process.stdout || (to === 'inherit' && fd === 1) ? 2 : to,
    );
  }
  return [...args.filter((arg) => arg && !isOptions(arg)), options];
}

/** Nothing can interrupt a wait for a child, so the child gets the time limit. */
function runBriefly(original: Call, args: unknown[]): unknown {
  const limit = { timeout: 1000 * DEFAULT_TIMEOUT, killSignal: 'SIGKILL', detached: HAS_GROUPS } as const;
  const checkInTime = (result: unknown): void => {
    const { error, pid } = Object(result) as { error?: unknown; pid: number };
    if (codeOf(error) !== 'ETIMEDOUT') return;
    killGroup(pid);
    throw new Error(`a program that it ran ${timedOut(DEFAULT_TIMEOUT)}`);
  };
  try {
    const result = original(...redirected(args, limit));
    checkInTime(result);
    return result;
  } catch (error) {
    // `execSync` throws what `spawnSync` returns.
    checkInTime(error);
    throw error;
  }
}

function endWithThisThread(child: ChildProcess): void {
  child.once('spawn', () => {
    const reaper = insideBot.run(false, startReaper, child.pid as number);
    child.once('exit', () => reaper?.kill('SIGKILL'));
  });
}

function install(): void {
  intercept(process.stdout, 'write', (_, args) => (process.stderr.write as Call)(...args));
  intercept(fs, 'writeSync', (write, [fd, ...rest]) => write(fd === 1 ? 2 : fd, ...rest));
  intercept(process, 'exit', (_, args) => {
    throw new Error(`a bot may not call process.exit(${args.join()})`);
  });
  for (const name of ['spawnSync', 'execSync', 'execFileSync'] as const)
    intercept(childProcess, name, runBriefly);
  intercept(childProcess, 'spawn', (spawn, args) => spawn(...redirected(args)));
  subscribe('child_process', (message) => {
    if (insideBot.getStore()) endWithThisThread((message as { process: ChildProcess }).process);
  });
  syncBuiltinESMExports();
}

/** Runs a bot's code under the guards. */
export function guarded<Result>(code: () => Result): Result {
  if (!isInstalled) install();
  isInstalled = true;
  return insideBot.run(true, code);
}
