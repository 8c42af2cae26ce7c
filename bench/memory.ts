// Memory over a run of ten times the default length, or of the steps given.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { printTable } from '../cli/print.js';
import { resolveConfig } from '../training/config.js';
import { train } from '../training/train.js';
import { compact } from './measure.js';

const { steps } = resolveConfig({ steps: process.argv[2] ?? 10 * resolveConfig({}).steps });
const out = mkdtempSync(join(tmpdir(), 'nothanks-bench-'));
const rows: (string | number)[][] = [];
await train({
  steps,
  out,
  onProgress(metrics) {
    if (metrics.steps < (steps * (rows.length + 1)) / 10) return;
    const megabytes = Math.round(process.memoryUsage.rss() / 1e6);
    rows.push([compact(metrics.steps), megabytes, compact(metrics.steps / metrics.seconds)]);
  },
});
rmSync(out, { recursive: true });
printTable(['steps', 'resident MB', 'steps/s so far'], rows);
console.log(`The peak was ${Math.round((process.resourceUsage().maxRSS * 1024) / 1e6)} MB.`);
