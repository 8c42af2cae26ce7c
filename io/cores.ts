import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

function read(...path: string[]): string {
  try {
    return readFileSync(join(...path), 'utf8');
  } catch {
    return '';
  }
}

/** The cores' worth of time that one control group allows, in version 2's file or version 1's pair. */
function quotaOf(group: string): number {
  const text =
    read(group, 'cpu.max') || `${read(group, 'cpu.cfs_quota_us')} ${read(group, 'cpu.cfs_period_us')}`;
  const [quota, period] = text.trim().split(/\s+/).map(Number);
  return quota > 0 && period > 0 ? quota / period : Infinity;
}

/** The tightest CPU quota, in cores, of this process's control groups and those above them. `root` is for tests. */
export function cpuQuota(root = '/'): number {
  let least = Infinity;
  for (const [, controllers, path] of read(root, 'proc/self/cgroup').matchAll(/^\d+:(.*?):(\/.*)$/gm)) {
    if (controllers !== '' && !controllers.split(',').includes('cpu')) continue;
    const mount = join(root, 'sys/fs/cgroup', controllers && 'cpu');
    // A container may see its own group at the top of the mount, whatever the path says.
    const parts = path.split('/');
    for (let depth = 1; depth <= parts.length; depth++)
      least = Math.min(least, quotaOf(join(mount, ...parts.slice(0, depth))));
  }
  return least;
}

let cores: number | undefined;

/** How many threads can run at once. Node 20's own count ignores a container's CPU quota. */
export function availableCores(): number {
  return (cores ??= Math.min(availableParallelism(), Math.ceil(cpuQuota())));
}
