import { afterAll } from 'vitest';
import { cleanups } from './cleanups.js';

afterAll(async () => {
  for (const cleanUp of cleanups.splice(0).reverse()) await cleanUp();
});
