import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { evaluate } from '../../arena/evaluate.js';
import { packageFile } from '../../io/package-files.js';
import { findProgram, lacks } from '../needs.js';

const python = findProgram('python3', 'python', 'python.exe');

test.skipIf(lacks('Python', python))('the three example bots play the same games', async () => {
  const server = spawn(python!, [packageFile('examples', 'http_bot.py'), '0'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void server.kill());
  const [line] = await once(createInterface(server.stdout), 'line');
  const options = { against: ['advice', 'random'], deals: 30, seed: 1 };
  const expected = await evaluate({ ...options, agent: packageFile('examples', 'bot.mjs') });
  for (const agent of [
    line.replace('listening on ', ''),
    `exec:"${python}" "${packageFile('examples', 'bot.py')}"`,
  ])
    expect((await evaluate({ ...options, agent })).results).toEqual(expected.results);
});
