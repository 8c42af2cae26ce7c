import { execFile } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { packageFile } from '../../io/package-files.js';
import { scratch } from '../cli.js';
import { POSITION as position, writeModel } from '../serve/fixtures.js';

it('lets a process end without close(), after watching a folder and using a thread and a bot, and loads no tfjs', async () => {
  const folder = scratch();
  writeModel(folder, 0.9);
  const script = `
    import { once } from 'node:events';
    import { createRequire } from 'node:module';
    import { createApp } from ${JSON.stringify(pathToFileURL(packageFile('dist', 'serve', 'app.js')))};
    const server = createApp({ models: ${JSON.stringify({ me: folder, bot: packageFile('examples', 'bot.mjs') })} }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const url = 'http://127.0.0.1:' + server.address().port + '/v1/analyze';
    const reply = await fetch(url, { method: 'POST', body: ${JSON.stringify(JSON.stringify({ position }))} });
    const loaded = Object.keys(createRequire(import.meta.url).cache).join();
    console.log((await reply.json()).exact, loaded.includes('piscina'), loaded.includes('@tensorflow'));
    server.close();`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
    timeout: 50_000,
  });
  expect(stdout).toBe('false true false\n');
});
