import { expect, it } from 'vitest';
import { backendHint } from '../../training/backend-hint.js';
import { resolveConfig } from '../../training/config.js';

it('points to tfjs-node only for a wide network that leaves most cores idle', () => {
  const wide = resolveConfig({ hidden: [1024, 1024] });
  expect(backendHint(wide, 32)).toContain(
    'only 8 of 32 cores. It should be faster with --backend tensorflow',
  );
  expect(backendHint(wide, 16)).toBeUndefined();
  expect(backendHint(resolveConfig({}), 32)).toBeUndefined();
  expect(backendHint({ ...wide, backend: 'tensorflow' }, 32)).toBeUndefined();
});
