import { createRequire } from 'node:module';
import util from 'node:util';
import * as core from '@tensorflow/tfjs-core';
import * as layers from '@tensorflow/tfjs-layers';
import { codeOf, InputError, messageOf } from '../../input/errors.js';
import type { Tensorflow } from './types.js';

const require = createRequire(import.meta.url);
const TFJS_NODE = '@tensorflow/tfjs-node';
export const INSTALL_TFJS_NODE = `npm install ${TFJS_NODE}@${core.version_core}`;

export const tf: Tensorflow = { ...core, ...layers };

// All copies of tfjs in a program share one engine, which refuses a variable whose name it has. But each copy numbers
// its layers by itself, so it repeats the others' names. A variable without a name is given a number.
const engine = core.engine();
const makeVariable = engine.makeVariable.bind(engine);
engine.makeVariable = (value, trainable, name, dtype) =>
  makeVariable(value, trainable, name && name in engine.registeredVariables ? undefined : name, dtype);

async function startWasm(): Promise<void> {
  require('@tensorflow/tfjs-backend-wasm');
  // Its start-up adds process-wide handlers that rethrow, which would change how the caller's program fails.
  const emitter: NodeJS.EventEmitter = process;
  const events = ['uncaughtException', 'unhandledRejection'].map((name) => ({
    name,
    before: emitter.listeners(name),
  }));
  const started = await tf.setBackend('wasm');
  for (const { name, before } of events) {
    for (const listener of emitter.listeners(name)) {
      if (!before.includes(listener)) emitter.off(name, listener as () => void);
    }
  }
  if (!started) throw new Error('the WebAssembly backend of TensorFlow.js did not start');
}

async function startNative(): Promise<void> {
  // tfjs-node calls these two, which Node 23 and later lack.
  const legacy: Record<string, unknown> = util;
  legacy.isNullOrUndefined ??= (value: unknown) => value === null || value === undefined;
  legacy.isArray ??= Array.isArray;
  try {
    require(TFJS_NODE);
    await tf.setBackend('tensorflow');
    // A broken build can load and then fail at its first operation.
    tf.tidy(() => tf.matMul(tf.ones([2, 2]), tf.ones([2, 2])).dataSync());
  } catch (error) {
    const missing = codeOf(error) === 'MODULE_NOT_FOUND' && messageOf(error).includes(`'${TFJS_NODE}'`);
    const problem = missing ? 'is not installed' : `does not work here (${messageOf(error).split('\n')[0]})`;
    throw new InputError(
      `the tensorflow backend needs ${TFJS_NODE}, which ${problem}. ` +
        `Install it beside nothanks-rl with "${INSTALL_TFJS_NODE}", or use the wasm backend.`,
    );
  }
}

/** Makes `name` the backend of TensorFlow.js. */
export async function useBackend(name: 'wasm' | 'tensorflow'): Promise<void> {
  await (name === 'wasm' ? startWasm() : startNative());
}

let starting: Promise<void> | undefined;

/** tfjs on the backend that the caller's program has loaded, or else on wasm. */
export async function useAnyBackend(): Promise<Tensorflow> {
  if (Object.keys(tf.engine().registryFactory).length === 0) starting = startWasm();
  await starting;
  await tf.ready();
  return tf;
}
