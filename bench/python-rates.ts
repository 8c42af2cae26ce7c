import { spawnSync } from 'node:child_process';
import * as z from 'zod';
import { packageFile } from '../io/package-files.js';
import { compact } from './measure.js';

/** Runs a Python script of bench/ that needs `module`, and prints its rates beside the first of them. */
export function printPythonRates(script: string, module: string): void {
  const env = { ...process.env, PYTHONPATH: packageFile('python') };
  const python = ['python3', 'python'].find(
    (name) => spawnSync(name, ['-c', `import ${module}`], { env }).status === 0,
  );
  if (!python) {
    console.error(`error: no Python on the PATH can import ${module}: see docs/python.md`);
    process.exit(1);
  }
  const { status, stdout } = spawnSync(python, [packageFile('bench', script)], {
    env,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  if (status !== 0) process.exit(1);
  const rates = Object.entries(z.record(z.string(), z.number()).parse(JSON.parse(stdout)));
  const width = Math.max(...rates.map(([name]) => name.length));
  for (const [name, rate] of rates) {
    const ratio = (rate / rates[0][1]).toFixed(1);
    console.log(`${name.padEnd(width)} ${compact(rate).padStart(6)} steps/s ${ratio.padStart(6)}×`);
  }
}
