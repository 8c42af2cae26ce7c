import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { Random } from '../../../env/random.js';
import { openModel } from '../../../models/files/load.js';
import { readCheckpoint } from '../../../training/run/checkpoint.js';
import { eventsFileIn } from '../../../training/run/tensorboard.js';
import { runCli, scratch, startCli } from '../../cli.js';
import { learningOf, TINY } from '../../training/tiny.js';

describe('nothanks train, interrupted', () => {
  const config = join(scratch(), 'config.json');
  const unbroken = scratch();
  beforeAll(async () => {
    writeFileSync(config, JSON.stringify({ ...TINY, steps: 600_000 }));
    expect((await runCli(['train', '--config', config, '--out', unbroken])).code).toBe(0);
  });

  /** Starts or resumes the run in `out`, and waits until it trains. */
  async function begin(out: string, ...flags: string[]) {
    const where = existsSync(join(out, 'checkpoint.msgpack'))
      ? ['--resume', out]
      : ['--config', config, '--out', out];
    const run = startCli(['train', ...where, ...flags]);
    await vi.waitFor(() => expect(run.output.stderr).toContain('Training in'), {
      timeout: 120_000,
      interval: 5,
    });
    return run;
  }

  async function expectSameEnd(out: string) {
    expect((await runCli(['train', '--resume', out])).code).toBe(0);
    expect((await openModel(out)).metadata).toEqual((await openModel(unbroken)).metadata);
    expect(learningOf(out)).toEqual(learningOf(unbroken));
    const eventBytes = async (folder: string) =>
      readFileSync(join(folder, await eventsFileIn(folder))).length;
    expect(await eventBytes(out)).toBe(await eventBytes(unbroken));
  }

  it('saves on SIGINT and SIGTERM, and says how to resume', async () => {
    const out = scratch();
    for (const signal of ['SIGINT', 'SIGTERM'] as const) {
      const { child, done } = await begin(out, '--workers', '1');
      await setTimeout(100);
      child.kill(signal);
      const { code, stderr } = await done;
      expect(code).toBe(1);
      expect(stderr).toContain(`train --resume '${out}'`);
      expect((await readCheckpoint(out)).state.steps).toBe(learningOf(out).at(-1).steps);
    }
    await expectSameEnd(out);
  });

  it('stops in the middle of a long iteration, and holds its folder until then', async () => {
    const [long, out] = [join(scratch(), 'long.yaml'), scratch()];
    writeFileSync(long, '{ hidden: [1024, 1024], steps: 1B, ppo: { epochs: 100 } }');
    const { child, output, done } = startCli(['train', '--config', long, '--out', out, '--workers', '1']);
    await vi.waitFor(() => expect(output.stderr).toContain('Training in'), { timeout: 120_000 });
    const second = await runCli(['train', '--resume', out]);
    child.kill('SIGINT');
    expect(second.stderr).toContain('is in use');
    expect(await done).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('stopped and saved at 0 steps'),
    });
  });

  it.each(['league.members', 'teacher'])('stops on a signal while a bot in %s hangs', async (role) => {
    const [bot, hanging, out] = [join(scratch(), 'bot.mjs'), join(scratch(), 'hanging.json'), scratch()];
    writeFileSync(
      bot,
      `import { writeSync } from 'node:fs';
       let moves = 0;
       export default () => { if (++moves > 2000) for (writeSync(2, 'hangs'); ; ); return 'take'; };`,
    );
    writeFileSync(hanging, JSON.stringify({ steps: '1B', [role]: bot, ppo: { games: 16 } }));
    const { child, output, done } = startCli(['train', '--config', hanging, '--out', out, '--workers', '1']);
    await vi.waitFor(() => expect(output.stderr).toContain('hangs'), { timeout: 120_000 });
    child.kill('SIGTERM');
    expect(await done).toMatchObject({ code: 1, stderr: expect.stringContaining('stopped and saved') });
  });

  it.each([
    ['training', '1B', 'Training in'],
    ['its last evaluation', '1', '100%'],
  ])('says where the model of an exploit is when it is stopped in %s', async (_, steps, cue) => {
    const out = scratch();
    const flags = ['--steps', steps, '--deals', '10M', '--workers', '1', '--out', out];
    const { child, output, done } = startCli(['exploit', 'advice', ...flags]);
    await vi.waitFor(() => expect(output.stderr).toContain(cue), { timeout: 120_000 });
    child.kill('SIGINT');
    expect(await done).toMatchObject({ code: 1, stderr: expect.stringContaining(` in ${out}. To `) });
  });

  it('leaves loadable files after each of many kills, while saving all the time', async () => {
    const out = scratch();
    const random = new Random(1);
    for (let kill = 0; kill < 12; kill++) {
      const { child, done } = await begin(out, '--save-every', '0', '--workers', String(1 + (kill % 2)));
      // The first kills may come before any iteration has been saved, and the later ones must not.
      if (kill === 6)
        await vi.waitUntil(async () => (await readCheckpoint(out)).state.steps > 0, { timeout: 120_000 });
      await setTimeout(random.between(0, 400));
      child.kill('SIGKILL');
      await done;
      expect(existsSync(join(out, 'lock'))).toBe(true);
      expect((await openModel(out)).metadata.steps).toBeLessThanOrEqual(
        (await readCheckpoint(out)).state.steps,
      );
    }
    expect((await readCheckpoint(out)).state.steps).toBeGreaterThan(0);
    await expectSameEnd(out);
  });

  it('refuses a second process, and can be evaluated meanwhile', async () => {
    const out = scratch();
    const { child, done } = await begin(out, '--steps', '1B', '--save-every', '0', '--workers', '1');
    const second = await runCli(['train', '--resume', out]);
    const loads = await Promise.allSettled(
      Array.from({ length: 200 }, (_, wait) => setTimeout(5 * wait).then(() => openModel(out))),
    );
    child.kill();
    await done;
    expect(second).toMatchObject({ code: 2, stderr: `error: ${out} is in use by process ${child.pid}\n` });
    expect(loads.filter(({ status }) => status === 'rejected')).toEqual([]);
  });
});
