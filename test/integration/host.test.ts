import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { packageFile } from '../../io/package-files.js';
import { program } from '../arena/bots.js';
import { scratch } from '../cli.js';

/** Runs a program that uses the library, and gives what it prints. */
async function run(script: string) {
  const args = ['--input-type=module', '-e', script];
  return (await promisify(execFile)(process.execPath, args, { cwd: packageFile() })).stdout.trim();
}

it('leaves process, fs, child_process and express as they were', async () => {
  const bots = [packageFile('examples', 'bot.mjs'), program('answer(move)')];
  const changes = await run(`
    import childProcess from 'node:child_process';
    import fs from 'node:fs';
    import 'node:worker_threads'; // Node itself wraps process.chdir for it.
    import express from 'express';
    const { application, request, response } = express;
    const hosts = { process, stdout: process.stdout, fs, childProcess, application, request, response };
    const look = () => new Map([
      ...Object.entries(hosts).flatMap(([name, host]) =>
        Object.entries(Object.getOwnPropertyDescriptors(host))
          .filter(([, { value }]) => typeof value === 'function')
          .map(([key, { value }]) => [name + '.' + key, value])),
      ...process.eventNames().map((name) => [name, process.listenerCount(name)]),
      ['env', JSON.stringify(process.env)],
    ]);
    const before = look();
    const { createApp, evaluate, Game, loadAgent, train } = await import('nothanks-rl');
    const bots = ${JSON.stringify(bots)};
    for (const bot of bots) (await loadAgent(bot)).act(Game.deal().position());
    await evaluate({ agent: bots[0], against: [bots[1]], deals: 2 });
    await train({ steps: 1000, workers: 1, ppo: { games: 8 }, league: { members: bots }, out: ${JSON.stringify(scratch())} });
    await createApp({ models: { bot: bots[0] } });
    console.log([...look()].filter(([key, value]) => before.get(key) !== value).map(([key]) => key).join());`);
  expect(changes).toBe('');
});

it("trains where Node's own errors are no instances of Error, as under Jest", async () => {
  const steps = await run(`
    globalThis.Error = class extends Error {};
    const { train } = await import('nothanks-rl');
    const out = ${JSON.stringify(scratch())} + '/new';
    console.log((await train({ steps: 1000, workers: 1, ppo: { games: 8 }, out })).steps);`);
  expect(Number(steps)).toBeGreaterThanOrEqual(1000);
});

it('trains, saves and records with the file functions of Yarn PnP', async () => {
  const printed = await run(`
    import fs from 'node:fs';
    import { syncBuiltinESMExports } from 'node:module';
    import { NodeFS, patchFs, PosixFS } from '@yarnpkg/fslib';
    patchFs(fs, new PosixFS(new NodeFS({ ...fs })));
    syncBuiltinESMExports();
    const { evaluate, loadModel, readRecords, saveModel, train } = await import('nothanks-rl');
    const folder = ${JSON.stringify(scratch())};
    await train({ steps: 1000, workers: 1, ppo: { games: 8 }, out: folder + '/run' });
    const { model } = await loadModel(folder + '/run');
    await saveModel(folder + '/copy', { model });
    // The first is written in place, and the second replaces it.
    for (const deals of [1, 2]) {
      const record = folder + '/games.msgpack';
      await evaluate({ agent: folder + '/copy', against: ['random'], deals, record, overwrite: true });
      let games = 0;
      for await (const _ of readRecords(record)) games++;
      console.log(games);
    }`);
  expect(printed).toBe('3\n6');
});
