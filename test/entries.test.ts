import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { packageFile } from '../io/package-files.js';

/** Imports `specifier` in a new process that refuses the packages `refused`, and returns its exports' names. */
function importWithout(refused: RegExp, specifier: string) {
  const hook = `export function resolve(name, context, next) {
    if (${refused}.test(name)) throw new Error('refused ' + name);
    return next(name, context);
  }`;
  const script = `
    import { register } from 'node:module';
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    console.log(JSON.stringify(Object.keys(await import('${specifier}'))));`;
  const args = ['--input-type=module', '--eval', script];
  return JSON.parse(execFileSync(process.execPath, args, { cwd: packageFile(), stdio: 'pipe' }).toString());
}

test('nothanks-rl/env loads neither TensorFlow nor express', () => {
  const refused = /^(@tensorflow|express)/;
  expect(() => importWithout(refused, 'express')).toThrow('refused express');
  expect(importWithout(refused, 'nothanks-rl/env')).toEqual([
    'AgentError',
    'Game',
    'InputError',
    'MultiAgentEnv',
    'NoThanksEnv',
    'VectorEnv',
    'checkEnv',
    'encode',
  ]);
});

test('nothanks-rl loads TensorFlow and BullMQ only when they are used', () => {
  expect(importWithout(/^(@tensorflow|bullmq|ioredis)/, 'nothanks-rl')).toContain('sweep');
});
