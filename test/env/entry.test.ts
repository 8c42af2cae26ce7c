import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { packageFile } from '../../env/package-files.js';

/** Imports `specifier` in a new process that refuses TensorFlow and express, and returns its exports' names. */
function importLightly(specifier: string) {
  const hook = `export function resolve(name, context, next) {
    if (/^(@tensorflow|express)/.test(name)) throw new Error('refused ' + name);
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
  expect(() => importLightly('express')).toThrow('refused express');
  expect(importLightly('nothanks-rl/env')).toEqual([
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
