// `npm run bench` runs the speed benchmarks, and `npm run bench -- NAME [ARGUMENT…]` runs any one script here.
// Each runs in a process of its own, so that none inherits another's heap or compiled code.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { fileURLToPath } from 'node:url';

const SPEED = ['env', 'inference', 'training', 'arena', 'startup', 'solver', 'server'];

const [chosen, ...args] = process.argv.slice(2);
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}`);
for (const name of chosen ? [chosen] : SPEED) {
  const script = fileURLToPath(new URL(`${name}.js`, import.meta.url));
  if (!existsSync(script)) throw new Error(`there is no bench/${name}.ts`);
  console.log(`\n${name}`);
  if (spawnSync(process.execPath, [script, ...args], { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
