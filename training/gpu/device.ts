import { InputError, messageOf } from '../../input/errors.js';
import { FLOAT } from '../../models/kernels.js';
import type { Phases } from '../ppo/learner.js';
import { adapterName, findAdapter } from './adapter.js';
import { type Kernel, sourceOf } from './kernel.js';

// WebGPU's flags, which Node has no globals for.
const [MAP_READ, COPY_SRC, COPY_DST, UNIFORM, STORAGE, QUERY_RESOLVE] = [0x1, 0x4, 0x8, 0x40, 0x80, 0x200];
const COMPUTE_STAGE = 0x4;

/**
 * The multiply-adds in one submission. A laptop's built-in GPU needs about a third of a second for them, and its
 * watchdog resets it after two seconds.
 */
export const MAX_WORK = 2 ** 34;
/** Enough to spread the cost of a submission, and few enough that the GPU works while the next are encoded. */
const MAX_DISPATCHES = 128;
const MAX_IN_FLIGHT = 8;
/** The room for one dispatch's numbers: the alignment that every adapter accepts. */
const ARGS_BYTES = 256;
/** The passes that are timed between two calls of `timePhases`. They stand for any later ones. */
const MAX_TIMED_PASSES = 1024;

const ERROR_KINDS = ['validation', 'internal', 'out-of-memory'] as const;
const SMALLER_RUN = 'Lower ppo.games, ppo.horizon or hidden.';

/** A kernel, compiled, with a bind group for each set of buffers that it has met. */
interface Pipeline {
  readonly pipeline: GPUComputePipeline;
  readonly layout: GPUBindGroupLayout;
  readonly args: readonly (readonly [name: string, type: string])[];
  readonly buffers: readonly string[];
  readonly bindGroups: Map<string, GPUBindGroup>;
}

/** One GPU. Dispatches queue up and run in order, and only `read` waits for their results or reports their errors. */
export class Device {
  /** The phase that the next dispatches are timed as. */
  phase: keyof Phases = 'rollout';
  private readonly pipelines = new Map<Kernel, Pipeline>();
  private readonly bufferIds = new Map<GPUBuffer, number>();
  private readonly args = new DataView(new ArrayBuffer(MAX_DISPATCHES * ARGS_BYTES));
  private readonly argsBuffer: GPUBuffer;
  private readonly timestamps?: { readonly querySet: GPUQuerySet; readonly buffer: GPUBuffer };
  private readonly timedPasses: (keyof Phases)[] = [];
  private readonly inFlight: Promise<unknown>[] = [];
  /** The submission that is being encoded. */
  private encoder?: GPUCommandEncoder;
  private pass?: { readonly phase: keyof Phases; readonly encoder: GPUComputePassEncoder };
  private dispatches = 0;
  private work = 0;
  private lost?: GPUDeviceLostInfo;
  private state: 'open' | 'rehearsing' | 'closed' = 'open';

  static async open(): Promise<Device> {
    const adapter = await findAdapter();
    const { maxBufferSize, maxStorageBufferBindingSize, maxComputeWorkgroupStorageSize } = adapter.limits;
    const device = await adapter.requestDevice({
      requiredFeatures: adapter.features.has('timestamp-query') ? ['timestamp-query'] : [],
      requiredLimits: { maxBufferSize, maxStorageBufferBindingSize, maxComputeWorkgroupStorageSize },
    });
    return new Device(device, adapterName(adapter));
  }

  private constructor(
    private readonly device: GPUDevice,
    private readonly name: string,
  ) {
    void device.lost.then((info) => (this.lost = info));
    for (const kind of ERROR_KINDS) device.pushErrorScope(kind);
    this.argsBuffer = device.createBuffer({ size: this.args.byteLength, usage: UNIFORM | COPY_DST });
    if (!device.features.has('timestamp-query')) return;
    const count = 2 * MAX_TIMED_PASSES;
    this.timestamps = {
      querySet: device.createQuerySet({ type: 'timestamp', count }),
      buffer: device.createBuffer({ size: 8 * count, usage: QUERY_RESOLVE | COPY_SRC }),
    };
  }

  /** The most 32-bit words that a buffer can hold. */
  get maxWords(): number {
    const { maxBufferSize, maxStorageBufferBindingSize } = this.device.limits;
    // The kernels index with an i32.
    return Math.min(Math.floor(Math.min(maxBufferSize, maxStorageBufferBindingSize) / FLOAT), 2 ** 30);
  }

  /** The most 32-bit words that the threads of a workgroup can share. */
  get maxSharedWords(): number {
    return this.device.limits.maxComputeWorkgroupStorageSize / FLOAT;
  }

  /** A buffer of so many 32-bit zeros, or with these contents. `what` names it in an error. */
  buffer(what: string, contents: number | ArrayBufferView): GPUBuffer {
    const words = typeof contents === 'number' ? contents : contents.byteLength / FLOAT;
    if (words > this.maxWords) {
      const [needed, allowed] = [words, this.maxWords].map((count) => Math.ceil((count * FLOAT) / 2 ** 20));
      throw new InputError(
        `the GPU (${this.name}) has too little memory for ${what}: ${needed} MiB, where it allows ${allowed} MiB in one buffer. ${SMALLER_RUN}`,
      );
    }
    // Even an array without items must be bound with room for one.
    const size = words * FLOAT || ARGS_BYTES;
    const buffer = this.device.createBuffer({ label: what, size, usage: STORAGE | COPY_SRC | COPY_DST });
    this.bufferIds.set(buffer, this.bufferIds.size);
    if (typeof contents !== 'number') this.write(buffer, contents);
    return buffer;
  }

  /** Overwrites `buffer` from word `at` on, once the dispatches so far have run. */
  write(buffer: GPUBuffer, data: ArrayBufferView, at = 0): void {
    this.submit();
    this.device.queue.writeBuffer(buffer, at * FLOAT, data.buffer, data.byteOffset, data.byteLength);
  }

  /** Queues `kernel` for a grid of workgroups. `work` is roughly its multiply-adds, if they are many. */
  dispatch<Arg extends string, Read extends string, Write extends string>(
    kernel: Kernel<Arg, Read, Write>,
    buffers: NoInfer<Readonly<Record<Read | Write, GPUBuffer>>>,
    args: NoInfer<Readonly<Record<Arg, number>>>,
    [x, y = 1, z = 1]: readonly number[],
    work = 0,
  ): void {
    if (this.dispatches === MAX_DISPATCHES || this.work + work > MAX_WORK) this.submit();
    const pipeline = this.pipelines.get(kernel) ?? this.compile(kernel);
    if (this.state === 'rehearsing' || x * y * z === 0) return;
    const offset = ARGS_BYTES * this.dispatches++;
    pipeline.args.forEach(([name, type], index) => {
      const set = type === 'f32' ? 'setFloat32' : 'setInt32';
      this.args[set](offset + index * FLOAT, args[name as Arg], true);
    });
    const pass = this.openPass();
    pass.setPipeline(pipeline.pipeline);
    pass.setBindGroup(0, this.bindGroup(pipeline, buffers), [offset]);
    pass.dispatchWorkgroups(x, y, z);
    this.work += work;
  }

  /** Compiles every kernel that `queue` dispatches and runs none, and throws if that or any buffer so far has failed. */
  async rehearse(queue: () => Promise<void>): Promise<void> {
    this.state = 'rehearsing';
    await queue();
    this.state = 'open';
    await this.read();
  }

  /** Waits while the host is far ahead of the GPU, which bounds the queue and the time that stopping takes. */
  async keepPace(): Promise<void> {
    while (this.inFlight.length > MAX_IN_FLIGHT) await this.inFlight.shift();
    if (this.state === 'closed') throw new Error('the GPU has been closed');
  }

  /** The contents of `buffers` after all the work so far. It throws if any of that work has failed. */
  async read(...buffers: GPUBuffer[]): Promise<ArrayBuffer[]> {
    const { device } = this;
    const encoder = this.endPass();
    const copies = buffers.map((buffer) => {
      const copy = device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
      encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
      return copy;
    });
    this.submit();
    const mapped = Promise.all(copies.map((copy) => copy.mapAsync(MAP_READ)));
    const failure = await mapped.then(() => undefined, messageOf);
    await this.throwIfFailed(failure);
    this.inFlight.length = 0;
    return copies.map((copy) => {
      const contents = copy.getMappedRange().slice(0);
      copy.destroy();
      return contents;
    });
  }

  /** Splits `seconds` by the GPU's own timing of the phases since the last call. All are 0 if it has no timer. */
  async timePhases(seconds: number): Promise<Phases> {
    const phases: Phases = { rollout: 0, gradient: 0, optimizer: 0 };
    if (!this.timestamps) return phases;
    const { querySet, buffer } = this.timestamps;
    const passes = this.timedPasses.splice(0);
    this.endPass().resolveQuerySet(querySet, 0, 2 * passes.length, buffer, 0);
    const times = new BigInt64Array((await this.read(buffer))[0]);
    const spans = passes.map((_, index) => Math.max(1, Number(times[2 * index + 1] - times[2 * index])));
    const total = spans.reduce((sum, span) => sum + span, 0);
    passes.forEach((phase, index) => (phases[phase] += (seconds * spans[index]) / total));
    return phases;
  }

  close(): void {
    this.state = 'closed';
    this.device.destroy();
  }

  /** One fault brings others in its train, so the first cause is named: a loss, then memory, then the rest. */
  private async throwIfFailed(mapFailure?: string): Promise<void> {
    const { device, name } = this;
    const [memory, internal, invalid] = await Promise.all(ERROR_KINDS.map(() => device.popErrorScope()));
    for (const kind of ERROR_KINDS) device.pushErrorScope(kind);
    if (memory)
      throw new InputError(`the GPU (${name}) has too little free memory for this run. ${SMALLER_RUN}`);
    if (this.lost) {
      throw new Error(
        `the GPU (${name}) was lost: ${this.lost.message.split('\n')[0]} The run's last save stands, and can be resumed.`,
      );
    }
    const failure = (internal ?? invalid)?.message ?? mapFailure;
    if (failure !== undefined) throw new Error(`the GPU (${name}) failed: ${failure}`);
  }

  private compile(kernel: Kernel): Pipeline {
    const { device } = this;
    const [reads, writes] = [Object.keys(kernel.reads), Object.keys(kernel.writes)];
    const bindings: GPUBufferBindingLayout[] = [
      { type: 'uniform', hasDynamicOffset: true },
      ...reads.map(() => ({ type: 'read-only-storage' as const })),
      ...writes.map(() => ({ type: 'storage' as const })),
    ];
    const layout = device.createBindGroupLayout({
      entries: bindings.map((buffer, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer })),
    });
    const pipeline: Pipeline = {
      pipeline: device.createComputePipeline({
        layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
        compute: { module: device.createShaderModule({ code: sourceOf(kernel) }) },
      }),
      layout,
      args: Object.entries(kernel.args),
      buffers: [...reads, ...writes],
      bindGroups: new Map(),
    };
    this.pipelines.set(kernel, pipeline);
    return pipeline;
  }

  private bindGroup(pipeline: Pipeline, byName: Readonly<Record<string, GPUBuffer>>): GPUBindGroup {
    const buffers = pipeline.buffers.map((name) => byName[name]);
    const key = buffers.map((buffer) => this.bufferIds.get(buffer)).join();
    let group = pipeline.bindGroups.get(key);
    if (!group) {
      const resources = [
        { buffer: this.argsBuffer, size: ARGS_BYTES },
        ...buffers.map((buffer) => ({ buffer })),
      ];
      const entries = resources.map((resource, binding) => ({ binding, resource }));
      group = this.device.createBindGroup({ layout: pipeline.layout, entries });
      pipeline.bindGroups.set(key, group);
    }
    return group;
  }

  /** Only a whole pass can be timed, so each phase has passes of its own. */
  private openPass(): GPUComputePassEncoder {
    const { phase, timestamps, timedPasses } = this;
    if (this.pass?.phase === phase) return this.pass.encoder;
    const descriptor: GPUComputePassDescriptor = {};
    if (timestamps && timedPasses.length < MAX_TIMED_PASSES) {
      const index = 2 * (timedPasses.push(phase) - 1);
      const { querySet } = timestamps;
      descriptor.timestampWrites = {
        querySet,
        beginningOfPassWriteIndex: index,
        endOfPassWriteIndex: index + 1,
      };
    }
    this.pass = { phase, encoder: this.endPass().beginComputePass(descriptor) };
    return this.pass.encoder;
  }

  /** Returns the submission's encoder, ready for a command outside a pass. */
  private endPass(): GPUCommandEncoder {
    this.pass?.encoder.end();
    this.pass = undefined;
    return (this.encoder ??= this.device.createCommandEncoder());
  }

  private submit(): void {
    if (!this.encoder) return;
    const { queue } = this.device;
    queue.writeBuffer(this.argsBuffer, 0, this.args.buffer, 0, this.dispatches * ARGS_BYTES);
    queue.submit([this.endPass().finish()]);
    // A failure shows at the next `read`.
    this.inFlight.push(queue.onSubmittedWorkDone().catch(() => {}));
    this.encoder = undefined;
    this.dispatches = this.work = 0;
  }
}
