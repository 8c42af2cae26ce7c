import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { codeOf } from '../input/errors.js';

export interface Load {
  requests: number;
  perSecond: number;
  p99Ms: number;
}

function script(body: unknown): string {
  return `
    wrk.method = "POST"
    wrk.headers["Content-Type"] = "application/json"
    wrk.body = [==[${JSON.stringify(body)}]==]
    function done(summary, latency)
      local e = summary.errors
      local failures = e.connect + e.read + e.write + e.status + e.timeout
      print(summary.requests, summary.duration, latency:percentile(99), failures)
    end`;
}

/** Posts `body` to `url` with wrk, as fast as it is answered. One failed request fails the run. */
export async function load(url: string, body: unknown, connections: number, seconds: number): Promise<Load> {
  const folder = await mkdtemp(join(tmpdir(), 'nothanks-wrk-'));
  try {
    const file = join(folder, 'post.lua');
    await writeFile(file, script(body));
    const args = ['-t1', `-c${connections}`, `-d${seconds}s`, '--timeout', '30s', '-s', file, url];
    const { stdout } = await promisify(execFile)('wrk', args);
    const [requests, microseconds, p99, failures] = stdout.trim().split(/\s+/).slice(-4).map(Number);
    if (failures !== 0) throw new Error(`requests to ${url} failed:\n${stdout}`);
    return { requests, perSecond: (1e6 * requests) / microseconds, p99Ms: p99 / 1000 };
  } catch (error) {
    throw codeOf(error) === 'ENOENT' ? new Error('this benchmark needs wrk on the PATH') : error;
  } finally {
    await rm(folder, { recursive: true });
  }
}
