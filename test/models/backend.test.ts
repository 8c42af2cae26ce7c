import { expect, it, vi } from 'vitest';
import { useBackend } from '../../models/tfjs/backend.js';

const failure = vi.hoisted(() => ({ error: new Error() }));

vi.mock('node:module', () => ({
  createRequire: () => () => {
    throw failure.error;
  },
}));

it('says how to install tfjs-node when it is missing', async () => {
  failure.error = Object.assign(new Error("Cannot find module '@tensorflow/tfjs-node'"), {
    code: 'MODULE_NOT_FOUND',
  });
  await expect(useBackend('tensorflow')).rejects.toThrow(
    /is not installed.*npm install @tensorflow\/tfjs-node@4\.22\.0/,
  );
});

it('gives the cause when tfjs-node is broken', async () => {
  failure.error = new Error('libtensorflow.so.2: cannot open shared object file\nmore');
  await expect(useBackend('tensorflow')).rejects.toThrow(
    'does not work here (libtensorflow.so.2: cannot open shared object file)',
  );
});
