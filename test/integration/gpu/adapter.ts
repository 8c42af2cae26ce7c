import { onTestFinished } from 'vitest';
import { findAdapter } from '../../../training/gpu/adapter.js';
import { Device } from '../../../training/gpu/device.js';
import { lacks } from '../../needs.js';

export const adapter = await findAdapter().catch(() => undefined);
export const lacksAdapter = lacks('the package webgpu with an adapter', adapter);

/** A device that is closed after the test. */
export async function openDevice() {
  const device = await Device.open();
  onTestFinished(() => device.close());
  return device;
}

export async function floatsIn(device: Device, buffer: GPUBuffer) {
  return new Float32Array((await device.read(buffer))[0]);
}

/** The largest difference, relative to 1 + the expected value. NaN if either holds one, or they differ in length. */
export function worstError(actual: ArrayLike<number>, expected: ArrayLike<number>) {
  let worst = actual.length === expected.length && actual.length > 0 ? 0 : NaN;
  for (let at = 0; at < expected.length; at++)
    worst = Math.max(worst, Math.abs(actual[at] - expected[at]) / (1 + Math.abs(expected[at])));
  return worst;
}
