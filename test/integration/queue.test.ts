import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { resolveConfig } from '../../training/config.js';
import { packJob, unpackRun } from '../../experiments/queue/job.js';
import { sweep } from '../../experiments/sweep.js';
import { writeCheckpoint } from '../../training/run/checkpoint.js';
import { initialState } from '../../training/initial-state.js';
import { train } from '../../training/train.js';
import { runCli, scratch, startCli } from '../cli.js';
import { lacks } from '../needs.js';
import { EVALUATION, metricsOf, readJson, TINY, weightsOf, write } from '../experiments/tiny.js';
import { freePort, PASSWORD, REDIS_SERVER, startRedis, until } from './redis.js';

/** Long enough to be stopped in the middle. */
const LONG = { ...TINY, steps: '150k', evaluation: { ...TINY.evaluation, every: '50k' } };

const filesOf = (folder: string) =>
  new Set(readdirSync(folder, { recursive: true }).map((name) => name.replace(/tfevents.*/, '')));

describe.skipIf(lacks('redis-server', REDIS_SERVER))('a sweep through a queue', () => {
  let redis: Awaited<ReturnType<typeof startRedis>>;
  let client: Redis;
  let queue: Queue;
  const started: ReturnType<typeof startCli>[] = [];
  const home = scratch();

  /** Each gets an empty folder of its own, where none of the sweep's relative paths lead anywhere. */
  function start(args: string[], cwd = scratch()) {
    const command = startCli([...args, '--queue', redis.url], { cwd, env: { TMPDIR: scratch() } });
    started.push(command);
    const says = (text: string) => until(() => command.output.stderr.includes(text));
    return { ...command, says };
  }
  const startWorker = (lease = '30') => start(['worker', '--workers', '1', '--lease', lease]);
  const startSweep = (plan: object, out = scratch()) =>
    start(['sweep', write(scratch(), 'plan.json', plan), '--out', out, '--json'], home);
  const jobCount = () => queue.getJobCountByTypes('waiting', 'active', 'completed', 'failed');

  beforeAll(async () => {
    await train({ ...TINY, seed: 9, out: join(home, 'teacher'), workers: 1 });
  });

  beforeEach(async () => {
    redis = await startRedis();
    client = new Redis(redis.url).on('error', () => {});
    queue = new Queue('nothanks', { connection: client }).on('error', () => {});
    await queue.waitUntilReady();
  });

  afterEach(async () => {
    const commands = started.splice(0);
    for (const { child } of commands) child.kill('SIGKILL');
    const outputs = await Promise.all(commands.map(({ done }) => done));
    client.disconnect();
    await redis.stop();
    expect(JSON.stringify(outputs)).not.toContain(PASSWORD);
  });

  it("survives a killed worker, and ends with each run once and the local sweep's weights", async () => {
    const taught = {
      start: 'teacher',
      'league.members': ['teacher', 'easy'],
      'evaluation.against': ['teacher'],
    };
    const plan = {
      settings: LONG,
      variants: { plain: {}, taught },
      seeds: [1, 2],
      evaluation: { against: ['advice', 'teacher', 'teacher+search:4', 'easy'], deals: 4 },
    };
    const [victim, survivor] = [startWorker('5'), startWorker('5')];
    await Promise.all([victim.says('Waiting'), survivor.says('Waiting')]);
    const [out, localOut] = [scratch(), scratch()];
    const sweeping = startSweep(plan, out);
    await victim.says('Started');
    victim.child.kill('SIGKILL');
    expect((await victim.done).stderr).not.toContain('Finished');

    const { code, stdout, stderr } = await sweeping.done;
    expect(code, stderr).toBe(0);
    const file = write(scratch(), 'plan.json', plan);
    const local = await runCli(['sweep', file, '--out', localOut, '--workers', '1', '--json'], { cwd: home });
    const names = ['plain-seed-1', 'plain-seed-2', 'taught-seed-1', 'taught-seed-2'];
    expect(readdirSync(out).sort()).toEqual([...names, 'report.html', 'results.json', 'sweep.json'].sort());
    expect(survivor.output.stderr.match(/(?<=Finished )[\w-]+/g)!.sort()).toEqual(names);
    expect(JSON.parse(stdout).ranking).toEqual(JSON.parse(local.stdout).ranking);
    for (const name of names) {
      const [queued, direct] = [join(out, name), join(localOut, name)];
      expect(weightsOf(queued)).toBe(weightsOf(direct));
      expect(filesOf(queued)).toEqual(filesOf(direct));
      expect(readJson(queued, 'past', 'index.json')).toEqual(readJson(direct, 'past', 'index.json'));
      expect(readJson(queued, 'config.json')).toEqual(readJson(direct, 'config.json'));
      const [a, b] = [queued, direct].map((run) =>
        metricsOf(run).map((line) => [line.steps, line.kl, line.winShares]),
      );
      expect(a).toEqual(b);
    }
    expect(await jobCount()).toBe(0);
  });

  it('continues a run from where a stopped worker, or a killed one, last sent it', async () => {
    const plan = { settings: { ...LONG, steps: '1B' }, seeds: [1], evaluation: EVALUATION };
    const out = scratch();
    const sweeping = startSweep(plan, out);
    const stepOf = async (worker: ReturnType<typeof start>) =>
      Number(await until(() => /at step (\d+)/.exec(worker.output.stderr)?.[1]));
    const inbox = scratch();
    const sentSteps = async () =>
      (await unpackRun((await queue.getJobs(['active', 'waiting']))[0].data.run, inbox)).steps;

    const killed = startWorker('3');
    expect(await stepOf(killed)).toBe(0);
    await until(async () => (await sentSteps()) > 0);
    killed.child.kill('SIGKILL');

    const stopped = startWorker('10');
    const step = await stepOf(stopped);
    expect(step).toBeGreaterThan(0);
    stopped.child.kill('SIGTERM');
    expect(await stopped.done).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Handed default-seed-1 back'),
    });

    sweeping.child.kill('SIGINT');
    expect(await sweeping.done).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('0 of 1 runs finished'),
    });
    expect(await jobCount()).toBe(0);
    const saved = await train({
      resume: join(out, 'default-seed-1'),
      workers: 1,
      signal: AbortSignal.abort(),
    });
    expect(saved.steps).toBeGreaterThanOrEqual(step);
  });

  it('fetches what workers finished while it was down, and reports a failed run', async () => {
    const variants = { good: {}, wild: { 'ppo.learningRate': 1e38 } };
    const [plan, out] = [{ settings: TINY, variants, seeds: [1], evaluation: EVALUATION }, scratch()];
    const killed = startSweep(plan, out);
    await until(async () => (await jobCount()) === 2);
    killed.child.kill('SIGKILL');
    const worker = startWorker();
    await worker.says('Failed wild-seed-1');
    worker.child.kill('SIGTERM');
    await worker.done;

    const { runs } = await sweep({ plan, out, queue: redis.url });
    expect(runs).toMatchObject([
      { status: 'finished' },
      { status: 'failed', error: expect.stringContaining('became NaN') },
    ]);
    expect(await jobCount()).toBe(0);
  });

  it('adds its jobs again when Redis comes back without them', async () => {
    const sweeping = startSweep({ settings: TINY, seeds: [1], evaluation: EVALUATION });
    const worker = startWorker();
    await queue.pause();
    await worker.says('Waiting');
    await until(async () => (await queue.count()) === 1);
    await redis.stop();
    redis = await startRedis(redis.port);
    expect((await sweeping.done).code).toBe(0);
  });

  it('has a worker refuse modules, URLs and paths, whoever wrote the job', async () => {
    const marker = join(scratch(), 'ran');
    const source = `import fs from 'node:fs'; fs.writeFileSync(${JSON.stringify(marker)}, ''); export default () => 'take';`;
    const teacher = join(home, 'teacher');
    const names = [
      write(scratch(), 'bot.mjs', source),
      `http://127.0.0.1:${await freePort()}`,
      teacher,
      `${teacher}+search`,
    ];
    const state = await initialState(resolveConfig(TINY));
    const job = async (change: object, against = ['random']) => {
      const folder = scratch();
      const logs = { seconds: 0, metricsBytes: 0, eventsBytes: 0 };
      await writeCheckpoint(folder, { state: { ...state, ...change }, logs });
      return packJob(folder, { against, checksums: {}, players: 3, rules: 'standard', deals: 2, seed: 1 }, [
        null,
      ]);
    };
    const sound = await job({});
    const cases: [unknown, string][] = [
      [{ ...sound, run: [{ name: '../model.json', data: '' }] }, "expected one of a run's files"],
      [{ ...sound, formatVersion: 2 }, 'run the same version'],
      ['junk', 'expected an object'],
    ];
    for (const name of names) cases.push([await job({}, [name]), 'cannot go through a queue']);
    for (const spec of [
      { kind: 'module', path: names[0] },
      { kind: 'program', command: `"${process.execPath}" "${names[0]}"` },
    ]) {
      const agents = [{ ...spec, name: 'advice' }];
      for (const data of [
        await job({ members: agents }),
        await job({ judges: agents }),
        await job({ teacher: agents[0] }),
        await job({ response: { ...state, members: agents } }),
      ])
        cases.push([data, 'cannot go through a queue']);
    }
    const added = await queue.addBulk(cases.map(([data]) => ({ name: 'foreign', data })));
    await queue.add('sound', sound);
    await startWorker().says('Finished sound');
    for (const [index, { id }] of added.entries())
      expect((await queue.getJob(id!))!.failedReason).toContain(cases[index][1]);
    expect(existsSync(marker)).toBe(false);
  });

  it('says why it cannot reach Redis, without the password and without making a folder', async () => {
    const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    const cwd = scratch();
    const file = write(scratch(), 'plan.json', { settings: TINY });
    for (const [command, port, problem] of [
      [['sweep', file], await freePort(), 'connect ECONNREFUSED'],
      [['worker'], redis.port, 'WRONGPASS'],
      [['worker'], (silent.address() as AddressInfo).port, 'Socket timeout'],
    ] as const) {
      const result = await runCli([...command, '--queue', `redis://:hunter2@127.0.0.1:${port}`], { cwd });
      const line = new RegExp(`^error: cannot use Redis at redis://127.0.0.1:${port}: ${problem}.*\n$`);
      expect(result).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(line) });
      expect(result.stderr).not.toContain('hunter2');
    }
    silent.close();
    expect(readdirSync(cwd)).toEqual([]);
  });
});
