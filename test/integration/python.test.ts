import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { packageFile } from '../../io/package-files.js';
import { lacks } from '../needs.js';

const python = ['python3', 'python'].find(
  (name) => spawnSync(name, ['-c', 'import gymnasium, msgpack, pytest']).status === 0,
);

test.skipIf(lacks('Python with gymnasium, msgpack and pytest', python))(
  "the Python package's tests pass",
  () => {
    const { status, stdout, stderr } = spawnSync(
      python!,
      ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider'],
      {
        cwd: packageFile('python'),
        encoding: 'utf8',
        timeout: 880_000,
      },
    );
    expect(status, stdout + stderr).toBe(0);
    // PettingZoo's tests run only where it is present.
    const skips = stdout
      .split('\n')
      .filter((line) => line.startsWith('SKIPPED') && !line.includes('pettingzoo'));
    lacks(`another Python package (${skips.join('; ')})`, skips.length === 0);
  },
);
