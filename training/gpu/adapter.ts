import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { codeOf, InputError, messageOf } from '../../input/errors.js';

const PACKAGE = 'webgpu';
const OTHERWISE = 'or use the wasm backend';

interface Dawn {
  create(options: string[]): GPU;
}

/** Dawn's devices crash once it has been collected, so it lasts as long as the thread. */
let instance: GPU | undefined;
let hasWarned = false;

async function loadDawn(): Promise<Dawn> {
  try {
    // Unlike `import`, `resolve` also looks in NODE_PATH.
    const path = createRequire(import.meta.url).resolve(PACKAGE);
    return (await import(pathToFileURL(path).href)) as Dawn;
  } catch (error) {
    const missing = codeOf(error) === 'MODULE_NOT_FOUND' && messageOf(error).includes(`'${PACKAGE}'`);
    throw new InputError(
      missing
        ? `the webgpu backend needs the package ${PACKAGE}, which is not installed. ` +
            `Install it beside nothanks-rl with "npm install ${PACKAGE}@0.6", ${OTHERWISE}.`
        : `the package ${PACKAGE} is installed, but cannot load on this system (${messageOf(error).split('\n')[0]}). ` +
            `It needs macOS 15, Linux with glibc 2.34 and GLIBCXX 3.4.30, or Windows with the Visual C++ runtime. Use such a system, ${OTHERWISE}.`,
    );
  }
}

/** A software adapter is a program on the CPU, such as lavapipe, SwiftShader or WARP. */
function warnIfSoftware(adapter: GPUAdapter): void {
  if (hasWarned || !(adapter.info.isFallbackAdapter || adapter.info.architecture === 'software')) return;
  hasWarned = true;
  process.emitWarning(
    `the webgpu backend found no GPU but a software adapter (${adapterName(adapter)}), which is slow. The wasm backend is much faster.`,
  );
}

/** The machine's fastest adapter. */
export async function findAdapter(): Promise<GPUAdapter> {
  const dawn = await loadDawn();
  // Rounded timestamps protect a browser's users, and are too coarse to time a phase.
  instance ??= dawn.create(['disable-dawn-features=timestamp_quantization']);
  const adapter = await instance.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) {
    throw new InputError(
      `the webgpu backend found no GPU. Install its Vulkan, Metal or Direct3D 12 driver, ${OTHERWISE}.`,
    );
  }
  warnIfSoftware(adapter);
  return adapter;
}

export function adapterName({ info }: GPUAdapter): string {
  return info.description || info.device || info.vendor;
}
