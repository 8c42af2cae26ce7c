// What the queue adds to a sweep: `npm run bench -- queue [STEPS]`, with redis-server on the PATH.
// Both sweeps are the real command on one thread, timed from start to exit. The worker is waiting already,
// as a worker would be.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageFile } from '../io/package-files.js';
import { openModel } from '../models/files/load.js';
import type { SweepResult } from '../experiments/sweep.js';
import { type Metrics, METRICS_FILE } from '../training/run/metrics.js';

const CLI = packageFile('dist', 'cli', 'main.js');
const SEEDS = [1, 2, 3];
const [steps] = process.argv.slice(2) as (string | undefined)[];

const folder = await mkdtemp(join(tmpdir(), 'nothanks-bench-'));
const services: ChildProcess[] = [];

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function startService(program: string, args: string[], ready: string): Promise<void> {
  const child = spawn(program, args, { cwd: folder });
  services.push(child);
  return new Promise((resolve, reject) => {
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (text: Buffer) => (output += text.toString()).includes(ready) && resolve());
    const fail = (): void => reject(new Error(`${program} did not start: is it on the PATH?\n${output}`));
    child.on('error', fail).on('exit', fail);
  });
}

async function timeSweep(
  out: string,
  flags: string[],
): Promise<{ total: number; training: number; weights: string }> {
  const start = performance.now();
  const child = spawn(process.execPath, [CLI, 'sweep', 'plan.json', '--out', out, ...flags], {
    cwd: folder,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  await once(child, 'exit');
  if (child.exitCode !== 0) throw new Error(`the ${out} sweep failed`);
  const total = (performance.now() - start) / 1000;
  const { runs } = JSON.parse(await readFile(join(folder, out, 'results.json'), 'utf8')) as SweepResult;
  let [training, weights] = [0, ''];
  for (const run of runs) {
    const lines = (await readFile(join(folder, run.folder, METRICS_FILE), 'utf8')).trim().split('\n');
    training += (JSON.parse(lines[lines.length - 1]) as Metrics).seconds;
    weights += (await openModel(join(folder, run.folder))).metadata.checksum;
  }
  return { total, training, weights };
}

try {
  await writeFile(join(folder, 'plan.json'), JSON.stringify({ settings: { steps }, seeds: SEEDS }));
  const port = await freePort();
  const queue = `redis://127.0.0.1:${port}`;
  await startService(
    'redis-server',
    ['--bind', '127.0.0.1', '--port', `${port}`, '--save', ''],
    'Ready to accept',
  );
  await startService(
    process.execPath,
    [CLI, 'worker', '--queue', queue, '--workers', '1'],
    'Waiting for jobs',
  );
  const local = await timeSweep('local', ['--workers', '1']);
  const queued = await timeSweep('queued', ['--queue', queue]);

  console.log(`${SEEDS.length} runs of ${steps ?? 'the default number of'} steps, on one thread`);
  for (const [name, { total, training }] of Object.entries({ local, queued })) {
    console.log(
      `${name}: ${total.toFixed(1)} s, of which ${(total - training).toFixed(1)} s outside the training loops`,
    );
  }
  const share = (seconds: number): string => `${((100 * seconds) / local.total).toFixed(1)}%`;
  const added = queued.total - local.total;
  console.log(`the queue adds ${share(added)} in all`);
  // The loops do the same work either way, so most of their difference is the machine's noise.
  console.log(
    `the queue adds ${share(added - (queued.training - local.training))} outside the training loops`,
  );
  console.log(`weights: ${local.weights === queued.weights ? 'identical' : 'DIFFERENT'}`);
  if (local.weights !== queued.weights) process.exitCode = 1;
} finally {
  for (const child of services.toReversed()) if (child.kill()) await once(child, 'exit');
  await rm(folder, { recursive: true, force: true });
}
