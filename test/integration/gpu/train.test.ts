import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { evaluate } from '../../../arena/evaluate.js';
import { packageFile } from '../../../io/package-files.js';
import type { TrainSettings } from '../../../training/config.js';
import { readCheckpoint } from '../../../training/run/checkpoint.js';
import { train } from '../../../training/train.js';
import { runCli, scratch, startCli } from '../../cli.js';
import { checksumIn, learningOf, stopAfter } from '../../training/tiny.js';
import { adapter, lacksAdapter } from './adapter.js';

/** Short games, and a league with every part. Each new config compiles its shaders anew, which takes seconds. */
const RUN = {
  backend: 'webgpu',
  steps: 9000,
  players: [3, 4],
  rules: { minCard: 3, maxCard: 10, removed: 4, chips: 3 },
  hidden: [8],
  league: {
    snapshots: 0.15,
    evolved: 0.3,
    responses: 0.3,
    rounds: 1,
    responseSteps: 2000,
    members: ['advice'],
  },
  ppo: { games: 32, horizon: 8, minibatches: 2, optimizer: 'muon' },
  evaluation: { against: [] },
} satisfies TrainSettings;

/** Has every device that is opened from now on pass through `change`. */
function tamperWithDevices(change: (device: GPUDevice) => void) {
  const prototype: GPUAdapter = Object.getPrototypeOf(adapter);
  const requestDevice = Reflect.get(prototype, 'requestDevice');
  vi.spyOn(prototype, 'requestDevice').mockImplementation(async function (this: GPUAdapter, ...args) {
    const device = await requestDevice.apply(this, args);
    change(device);
    return device;
  });
}

afterEach(() => vi.restoreAllMocks());

describe.skipIf(lacksAdapter)('training on the GPU', () => {
  it('learns to beat a bot', async () => {
    const match = { rules: { minCard: 3, maxCard: 12, removed: 4, chips: 20 }, against: ['threshold:-5'] };
    const { folder } = await train({
      backend: 'webgpu',
      steps: '30k',
      rules: match.rules,
      encoder: 'derived',
      hidden: [16],
      league: { selfPlay: 0, scripted: 0, snapshots: 0, members: match.against },
      ppo: { games: 64, horizon: 16, minibatches: 4, entropy: 0.01, finalEntropy: 0, learningRate: 0.03 },
      evaluation: { against: match.against },
      out: scratch(),
    });
    expect(learningOf(folder)[0].winShares[match.against[0]]).toBeLessThan(0.2);
    const { results } = await evaluate({ agent: folder, ...match, deals: 200, workers: 1 });
    expect(results[0].interval[0]).toBeGreaterThan(0.8);
  });

  it('gives the same weights after a stop inside a best response, a lost device and a kill', async () => {
    const whole = await train({ ...RUN, out: scratch() });
    const inResponse = learningOf(whole.folder).findIndex(({ response }) => response === 1) + 1;
    const { folder: resume } = await train({ ...RUN, out: scratch(), ...stopAfter(inResponse) });
    const saved = async () => (await readCheckpoint(resume)).state;
    expect((await saved()).response?.deviceGames).toBeInstanceOf(Uint8Array);

    const devices: GPUDevice[] = [];
    tamperWithDevices((device) => devices.push(device));
    await expect(
      train({ resume, saveEvery: 30, onProgress: () => devices.at(-1)!.destroy() }),
    ).rejects.toThrow(/^the GPU \(.+\) was lost: .* last save stands/);

    const { child, done } = startCli(['train', '--resume', resume, '--save-every', '0']);
    await vi.waitUntil(async () => (await saved()).iteration > inResponse + 3, { timeout: 250_000 });
    child.kill('SIGKILL');
    expect(/software adapter.*slow/.test((await done).stderr)).toBe(adapter!.info.isFallbackAdapter);

    await train({ resume });
    expect(await checksumIn(resume)).toBe(await checksumIn(whole.folder));
    expect(learningOf(resume)).toEqual(learningOf(whole.folder));
    const { snapshots, responses, population } = await saved();
    expect([snapshots.length, responses.length]).toEqual([8, 1]);
    expect(population.some(({ games }) => games > 0)).toBe(true);
  });

  it('hands a run to the CPU, and takes it back', async () => {
    const { folder: resume } = await train({ ...RUN, out: scratch(), ...stopAfter(1) });
    await train({ resume, backend: 'wasm', workers: 1, ...stopAfter(1) });
    expect((await readCheckpoint(resume)).state.deviceGames).toBeUndefined();
    await train({ resume, backend: 'webgpu', ...stopAfter(1) });
    expect((await readCheckpoint(resume)).state).toMatchObject({
      iteration: 3,
      shards: [],
      deviceGames: expect.any(Uint8Array),
    });
  });

  it('finishes a run that an earlier release stopped, with games of another layout in flight', async () => {
    const [stopped, resume] = [packageFile('test', 'fixtures', 'run-v3-webgpu'), scratch()];
    cpSync(stopped, resume, { recursive: true });
    expect(await train({ resume })).toMatchObject({
      finished: true,
      config: { backend: 'webgpu', series: 1 },
    });
    expect(learningOf(resume).slice(0, 2)).toEqual(learningOf(stopped));
    expect(await checksumIn(resume)).not.toBe(await checksumIn(stopped));
  });

  it('refuses a run that needs a larger buffer than the GPU allows', async () => {
    tamperWithDevices((device) => {
      const limits = { maxBufferSize: 2 ** 20, maxStorageBufferBindingSize: 2 ** 20 };
      Object.defineProperty(device, 'limits', { value: limits });
    });
    const out = join(scratch(), 'run');
    await expect(train({ ...RUN, ppo: { games: 1024, horizon: 32 }, out })).rejects.toThrow(
      /too little memory for the observations: 24 MiB, where it allows 1 MiB.*Lower ppo.games/,
    );
    expect(existsSync(out)).toBe(false);
  });

  it("refuses a run for which the GPU's memory runs out", async () => {
    tamperWithDevices((device) => {
      const pop = device.popErrorScope.bind(device);
      // The innermost scope is the one for memory.
      device.popErrorScope = vi.fn(pop).mockImplementationOnce(() => pop().then(() => ({ message: 'full' })));
    });
    const out = join(scratch(), 'run');
    await expect(train({ ...RUN, out })).rejects.toThrow(/too little free memory.*Lower ppo.games/);
    expect(existsSync(out)).toBe(false);
  });

  it('refuses a run whose shaders do not compile', async () => {
    tamperWithDevices((device) => {
      const create = device.createShaderModule.bind(device);
      device.createShaderModule = ({ code }) => create({ code: code.replace('fn differentiate', 'fn') });
    });
    const out = join(scratch(), 'run');
    await expect(train({ ...RUN, out })).rejects.toThrow(/^the GPU \(.+\) failed/);
    expect(existsSync(out)).toBe(false);
  });

  it.runIf(process.env.NODE_PATH).each([
    ['package', { NODE_PATH: '' }, 'needs the package webgpu, which is not installed'],
    ['driver', { VK_ICD_FILENAMES: 'none.json' }, 'found no GPU. Install its Vulkan'],
  ])('says so when the %s is missing', async (_, env, message) => {
    const out = join(scratch(), 'run');
    const { code, stderr } = await runCli(['train', '--backend', 'webgpu', '--out', out], { env });
    expect(stderr).toContain(`error: the webgpu backend ${message}`);
    expect(code).not.toBe(0);
    expect(existsSync(out)).toBe(false);
  });
});
