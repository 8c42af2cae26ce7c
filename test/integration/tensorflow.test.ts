import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { evaluate } from '../../arena/evaluate.js';
import { packageFile } from '../../io/package-files.js';
import { modelFolder, openModel } from '../../models/files/load.js';
import { runCli, scratch } from '../cli.js';
import { convolution } from '../models/networks.js';
import { lacks } from '../needs.js';
import { learningOf } from '../training/tiny.js';

function installed() {
  try {
    return createRequire(import.meta.url).resolve('@tensorflow/tfjs-node');
  } catch {
    return undefined;
  }
}

describe.skipIf(lacks('tfjs-node', installed()))('the tensorflow backend', () => {
  // A libtensorflow from conda-forge needs its own C++ library; see .ci/build-tfjs-node.
  const env = { LD_PRELOAD: process.env.NOTHANKS_TEST_PRELOAD ?? process.env.LD_PRELOAD };

  it('learns as wasm does, and its run goes on under wasm', async () => {
    const [config, native, wasm] = [join(scratch(), 'config.yaml'), scratch(), scratch()];
    writeFileSync(config, 'steps: 400k\nppo: { games: 64, shards: 1 }');
    const run = await runCli(
      ['train', '--config', config, '--backend', 'tensorflow', '--workers', '2', '--out', native],
      { env },
    );
    expect(run.code, run.stderr).toBe(0);
    const { results } = await evaluate({ agent: native, against: ['threshold:5'], deals: 200 });
    expect(results[0].interval[0]).toBeGreaterThan(0.45);

    await runCli(['train', '--config', config, '--out', wasm]);
    expect(learningOf(native)[0].valueLoss).toBeCloseTo(learningOf(wasm)[0].valueLoss, 4);
    expect((await openModel(native)).weights).not.toEqual((await openModel(wasm)).weights);

    expect((await runCli(['train', '--resume', native, '--steps', '650k', '--backend', 'wasm'])).code).toBe(
      0,
    );
    expect(
      (await runCli(['train', '--resume', wasm, '--steps', '650k', '--backend', 'tensorflow'], { env })).code,
    ).toBe(0);
  });

  it('trains a convolution, which then plays on wasm', async () => {
    const [file, config, out] = [join(scratch(), 'network.mjs'), join(scratch(), 'config.yaml'), scratch()];
    writeFileSync(file, `export default ${convolution.toString()}`);
    writeFileSync(config, 'steps: 3k\nppo: { games: 32, horizon: 16 }\nevaluation: { against: [] }');
    const script = `import { train } from 'nothanks-rl';
      await train({ ...${JSON.stringify({ network: file, config, out })}, backend: 'tensorflow' });`;
    execFileSync(process.execPath, ['--input-type=module', '-e', script], {
      cwd: packageFile(),
      env: { ...process.env, ...env },
    });
    const [first, last] = [await openModel(modelFolder(`${out}@1`)), await openModel(out)];
    // The first six weights are the convolution's.
    expect(last.weights.subarray(0, 6)).not.toEqual(first.weights.subarray(0, 6));
    expect((await evaluate({ agent: out, against: ['random'], deals: 2 })).results[0].games).toBe(6);
  });
});
