import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { packageFile } from '../../io/package-files.js';
import { scratch } from '../cli.js';
import { findProgram, lacks } from '../needs.js';
import { codeBlocks } from '../pages.js';
import { serve } from '../serve/fixtures.js';

const generator = findProgram('openapi-typescript');

it.skipIf(lacks('openapi-typescript', generator))(
  "gives a generated client that takes the manual's requests",
  async () => {
    const cwd = scratch();
    const run = (...args: string[]) =>
      promisify(execFile)(process.execPath, args, { cwd }).catch((error) => error);
    const { send } = await serve();
    writeFileSync(join(cwd, 'openapi.json'), (await send('/openapi.json')).bytes);
    expect(
      await run(generator!, 'openapi.json', '--read-write-markers', '--output', 'api.ts'),
    ).not.toBeInstanceOf(Error);

    const requests = codeBlocks('sh').flatMap(({ code }) => [
      ...code.matchAll(/curl \S+(\/v1\/\S+) -d '(.*)'/g),
    ]);
    expect(requests.length).toBeGreaterThan(0);
    writeFileSync(
      join(cwd, 'client.ts'),
      `import type { paths, Writable } from './api.js';
    declare function post<Path extends '/v1/act' | '/v1/act/batch' | '/v1/analyze'>(
      path: Path,
      body: Writable<paths[Path]['post']['requestBody']['content']['application/json']>,
    ): paths[Path]['post']['responses'][200]['content']['application/json'];

    ${requests.map(([, path, body]) => `post('${path}', ${body});`).join('\n')}

    const position = { card: 26, tokens: 0, player: 0, hands: [[], [], []], chips: [11, null, null] };
    const take: number = post('/v1/act', { position: { ...position, rules: { excluded: [10] } } }).probabilities.take;
    const action: 'pass' | 'take' = post('/v1/act/batch', { positions: [position], seed: 1 }).decisions[0].action;
    const exact: boolean = post('/v1/analyze', { position }).exact;
    // @ts-expect-error
    post('/v1/analyze', { position, objective: 'fun' });`,
    );
    const compiled = await run(
      packageFile('node_modules/typescript/bin/tsc'),
      '--strict',
      '--noEmit',
      'client.ts',
    );
    expect(compiled).toEqual({ stdout: '', stderr: '' });
  },
);
