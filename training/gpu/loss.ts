// The gradient of a minibatch: ../ppo/loss.ts in WGSL, between the network's two passes.
import { outputCount } from '../../models/model.js';
import type { Iteration } from '../ppo/learner.js';
import { type LossSettings, SHARE_WEIGHT, STATISTICS, SURE } from '../ppo/loss.js';
import { type Design, sizesOf } from '../state.js';
import type { Device } from './device.js';
import { columnSums, constants, groupsFor, type Kernel, kernel } from './kernel.js';
import type { GpuNetwork } from './network.js';
import { type Matrix, matrix } from './product.js';
import { type GpuSamples, layoutOf } from './samples.js';
import { GpuOrder, ORDER, SAMPLE_ROW } from './thinning.js';

/** The samples of one pass: `rows` of them from `first` on, in the order's steps `firstStep` to `lastStep`. */
const PASS = { first: 'i32', rows: 'i32', firstStep: 'i32', lastStep: 'i32' } as const;

/** Copies the observations of some samples to the network's inputs, with 32 threads to a sample. */
function gatherKernel(
  layout: string,
): Kernel<keyof typeof PASS, keyof typeof ORDER | 'observations', 'inputs'> {
  return kernel({
    args: PASS,
    reads: { ...ORDER, observations: 'array<f32>' },
    writes: { inputs: 'array<f32>' },
    code: /* wgsl */ `
${layout}
${SAMPLE_ROW}
@compute @workgroup_size(32, THREADS / 32)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = i32(id.y);
  if (index >= args.rows) { return; }
  let row = sampleRow(index);
  for (var input = i32(id.x); input < INPUTS; input += 32) {
    inputs[index * INPUTS + input] = observations[row * INPUTS + input];
  }
}`,
  });
}

type LossKernel = Kernel<
  keyof typeof PASS | Exclude<keyof LossSettings, 'seats'>,
  keyof typeof ORDER | 'labels' | 'outputs',
  'gradient' | 'statistics'
>;

/** One thread differentiates one sample's loss. Each workgroup adds its samples' statistics to a row of its own. */
function lossKernel(layout: string): LossKernel {
  return kernel({
    args: { ...PASS, thinning: 'f32', clip: 'f32', entropy: 'f32', valueWeight: 'f32', distillation: 'f32' },
    reads: { ...ORDER, labels: 'array<Labels>', outputs: 'array<Outputs>' },
    writes: { gradient: 'array<Outputs>', statistics: 'array<Statistics>' },
    code: /* wgsl */ `
${layout}
${SAMPLE_ROW}
${constants({ SHARE_WEIGHT, SURE, STATISTICS: STATISTICS.length })}
alias Statistics = array<f32, STATISTICS>;

fn differentiate(index: i32) -> Statistics {
  let label = labels[sampleRow(index)];
  let output = outputs[index];
  let took = label[TOOK];
  let advantage = label[ADVANTAGE];
  let players = i32(label[PLAYERS]);
  let weight = select(1, args.thinning, label[OLD_PROB] >= SURE);
  var slopes = Outputs();

  let logit = output[TAKE_LOGIT];
  let takeChance = sigmoid(logit);
  let ratio = sigmoid(logit * (2 * took - 1)) / label[OLD_PROB];
  let bounded = clamp(ratio, 1 - args.clip, 1 + args.clip);
  let isFree = ratio == bounded || ratio * advantage <= bounded * advantage;
  let policySlope = select(0, -advantage * ratio * (took - takeChance), isFree);
  slopes[TAKE_LOGIT] = weight * mix(
    policySlope + args.entropy * logit * takeChance * (1 - takeChance),
    takeChance - label[TEACHER_PROB],
    args.distillation,
  );

  let shares = winSharesOf(output, players);
  var valueLoss = 0.0;
  for (var turn = 0; turn < players; turn++) {
    let error = output[FIRST_VALUE + turn] - label[TARGETS + turn];
    valueLoss += 0.5 * error * error;
    slopes[FIRST_VALUE + turn] = weight * args.valueWeight * error;
    slopes[FIRST_SHARE + turn] = weight * label[SELF_PLAY] * SHARE_WEIGHT * (shares[turn] - label[TARGETS + SEATS + turn]);
  }
  gradient[index] = slopes;

  let likelier = sigmoid(abs(logit));
  let policyLoss = -min(ratio * advantage, bounded * advantage);
  let entropy = abs(logit) * (1 - likelier) - log(likelier);
  let kl = ratio - 1 - log(max(ratio, 1e-12));
  let clipFraction = f32(bounded != ratio);
  let imitation = max(logit, 0) - log(likelier) - logit * label[TEACHER_PROB];
  return Statistics(${STATISTICS.map((name) => `weight * ${name}`).join(', ')});
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var own = Statistics();
  if (i32(id.x) < args.rows) { own = differentiate(i32(id.x)); }
  for (var k = 0; k < STATISTICS; k++) {
    let sum = workgroupSum(i32(id.x % THREADS), own[k]);
    if (id.x % THREADS == 0) { statistics[id.x / THREADS][k] += sum; }
  }
}`,
  });
}

export class GpuLoss {
  /** The sums of the `STATISTICS` since `start`, by workgroup. */
  readonly statistics: GPUBuffer;
  private readonly order: GpuOrder;
  private starts: readonly number[] = [];
  private readonly inputs: Matrix;
  private readonly outputs: Matrix;
  private readonly gather: ReturnType<typeof gatherKernel>;
  private readonly loss: LossKernel;

  constructor(
    private readonly device: Device,
    design: Design,
    private readonly network: GpuNetwork,
    private readonly samples: GpuSamples,
  ) {
    const rowsOf = (width: number): Matrix =>
      matrix(device.buffer('a minibatch', network.capacity * width), width);
    this.inputs = rowsOf(sizesOf(design)[0]);
    this.outputs = rowsOf(outputCount(design.encoder.seats));
    this.order = new GpuOrder(device, design, samples);
    this.statistics = device.buffer('the statistics', groupsFor(network.capacity) * STATISTICS.length);
    this.gather = gatherKernel(layoutOf(design));
    this.loss = lossKernel(layoutOf(design));
  }

  /** Clears the statistics. `times` lists the steps in the order that they are to be learned from, epoch by epoch. */
  async start(times: readonly number[]): Promise<void> {
    this.starts = await this.order.arrange(times);
    this.device.write(this.statistics, new Uint8Array(this.statistics.size));
  }

  /** Queues the gradient of the summed loss of the steps from `firstStep` to `lastStep` of that order. */
  differentiate(firstStep: number, lastStep: number, settings: LossSettings): void {
    const { device, network, inputs, outputs, statistics } = this;
    const buffers = {
      ...this.samples.buffers,
      ...this.order.buffers,
      inputs: inputs.buffer,
      outputs: outputs.buffer,
      gradient: network.outputGradient,
      statistics,
    };
    const [start, end] = [this.starts[firstStep], this.starts[lastStep + 1]];
    // Steps with no samples still get a pass, whose gradient is 0.
    for (let first = start; first === start || first < end; first += network.capacity) {
      const rows = Math.min(network.capacity, end - first);
      const pass = { first, rows, firstStep, lastStep };
      device.dispatch(this.gather, buffers, pass, [1, groupsFor(32 * rows)]);
      network.forward(rows, inputs, outputs);
      device.dispatch(this.loss, buffers, { ...pass, ...settings }, [groupsFor(rows)]);
      network.backward(rows, inputs, first > start);
    }
  }
}

/** The means over `samples` samples, from the contents of `GpuLoss.statistics`. */
export function meanStatistics(sums: Float32Array, samples: number): Iteration['statistics'] {
  const means = columnSums(sums, STATISTICS.length).map((sum, index) => [STATISTICS[index], sum / samples]);
  return Object.fromEntries(means) as Iteration['statistics'];
}
