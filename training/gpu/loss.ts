// The gradient of a minibatch: ../ppo/loss.ts in WGSL, between the network's two passes.
import { outputCount } from '../../models/model.js';
import type { Iteration } from '../ppo/learner.js';
import { type LossSettings, SHARE_WEIGHT, STATISTICS } from '../ppo/loss.js';
import { type Design, sizesOf } from '../state.js';
import type { Device } from './device.js';
import { columnSums, constants, groupsFor, type Kernel, kernel } from './kernel.js';
import type { GpuNetwork } from './network.js';
import { type Matrix, matrix } from './product.js';
import { type GpuSamples, layoutOf } from './samples.js';

/** An epoch goes through the steps in the order `times`, and through every game in each. */
const SAMPLE_ROW = /* wgsl */ `
fn sampleRow(index: i32) -> i32 { return times[(args.first + index) / GAMES] * GAMES + (args.first + index) % GAMES; }
`;

/** Copies the observations of some samples to the network's inputs, with 32 threads to a sample. */
function gatherKernel(layout: string): Kernel<'first' | 'rows', 'times' | 'observations', 'inputs'> {
  return kernel({
    args: { first: 'i32', rows: 'i32' },
    reads: { times: 'array<i32>', observations: 'array<f32>' },
    writes: { inputs: 'array<f32>' },
    code: /* wgsl */ `
${layout}
${SAMPLE_ROW}
@compute @workgroup_size(32, THREADS / 32)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = i32(id.y);
  if (index >= args.rows) { return; }
  for (var input = i32(id.x); input < INPUTS; input += 32) {
    inputs[index * INPUTS + input] = observations[sampleRow(index) * INPUTS + input];
  }
}`,
  });
}

type LossKernel = Kernel<
  'first' | 'rows' | Exclude<keyof LossSettings, 'seats' | 'thinning'>,
  'times' | 'labels' | 'outputs',
  'gradient' | 'statistics'
>;

/** One thread differentiates one sample's loss. Each workgroup adds its samples' statistics to a row of its own. */
function lossKernel(layout: string): LossKernel {
  return kernel({
    args: { first: 'i32', rows: 'i32', clip: 'f32', entropy: 'f32', valueWeight: 'f32', distillation: 'f32' },
    reads: { times: 'array<i32>', labels: 'array<Labels>', outputs: 'array<Outputs>' },
    writes: { gradient: 'array<Outputs>', statistics: 'array<Statistics>' },
    code: /* wgsl */ `
${layout}
${SAMPLE_ROW}
${constants({ SHARE_WEIGHT, STATISTICS: STATISTICS.length })}
alias Statistics = array<f32, STATISTICS>;

fn differentiate(index: i32) -> Statistics {
  let label = labels[sampleRow(index)];
  let output = outputs[index];
  let took = label[TOOK];
  let advantage = label[ADVANTAGE];
  let players = i32(label[PLAYERS]);
  var slopes = Outputs();

  let logit = output[TAKE_LOGIT];
  let takeChance = sigmoid(logit);
  let ratio = sigmoid(logit * (2 * took - 1)) / label[OLD_PROB];
  let bounded = clamp(ratio, 1 - args.clip, 1 + args.clip);
  let isFree = ratio == bounded || ratio * advantage <= bounded * advantage;
  let policySlope = select(0, -advantage * ratio * (took - takeChance), isFree);
  slopes[TAKE_LOGIT] = mix(
    policySlope + args.entropy * logit * takeChance * (1 - takeChance),
    takeChance - label[TEACHER_PROB],
    args.distillation,
  );

  let shares = winSharesOf(output, players);
  var valueLoss = 0.0;
  for (var turn = 0; turn < players; turn++) {
    let error = output[FIRST_VALUE + turn] - label[TARGETS + turn];
    valueLoss += 0.5 * error * error;
    slopes[FIRST_VALUE + turn] = args.valueWeight * error;
    slopes[FIRST_SHARE + turn] = label[SELF_PLAY] * SHARE_WEIGHT * (shares[turn] - label[TARGETS + SEATS + turn]);
  }
  gradient[index] = slopes;

  let likelier = sigmoid(abs(logit));
  let policyLoss = -min(ratio * advantage, bounded * advantage);
  let entropy = abs(logit) * (1 - likelier) - log(likelier);
  let kl = ratio - 1 - log(max(ratio, 1e-12));
  let clipFraction = f32(bounded != ratio);
  return Statistics(${STATISTICS.join(', ')});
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
  private readonly times: GPUBuffer;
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
    const { epochs, horizon } = design.config.ppo;
    const rowsOf = (width: number): Matrix =>
      matrix(device.buffer('a minibatch', network.capacity * width), width);
    this.inputs = rowsOf(sizesOf(design)[0]);
    this.outputs = rowsOf(outputCount(design.encoder.seats));
    this.times = device.buffer('the order of the steps', epochs * horizon);
    this.statistics = device.buffer('the statistics', groupsFor(network.capacity) * STATISTICS.length);
    this.gather = gatherKernel(layoutOf(design));
    this.loss = lossKernel(layoutOf(design));
  }

  /** Clears the statistics. `times` lists the steps in the order that they are to be learned from, epoch by epoch. */
  start(times: readonly number[]): void {
    this.device.write(this.times, Int32Array.from(times));
    this.device.write(this.statistics, new Uint8Array(this.statistics.size));
  }

  /** Queues the gradient of the summed loss of the samples from `start` to `end` − 1 of that order. */
  differentiate(start: number, end: number, settings: LossSettings): void {
    const { device, network, inputs, outputs, times, statistics } = this;
    const { observations, labels } = this.samples.buffers;
    const buffers = { times, labels, outputs: outputs.buffer, gradient: network.outputGradient, statistics };
    for (let first = start; first < end; first += network.capacity) {
      const rows = Math.min(network.capacity, end - first);
      device.dispatch(this.gather, { times, observations, inputs: inputs.buffer }, { first, rows }, [
        1,
        groupsFor(32 * rows),
      ]);
      network.forward(rows, inputs, outputs);
      device.dispatch(this.loss, buffers, { first, rows, ...settings }, [groupsFor(rows)]);
      network.backward(rows, inputs, first > start);
    }
  }
}

/** The means over `samples` samples, from the contents of `GpuLoss.statistics`. */
export function meanStatistics(sums: Float32Array, samples: number): Iteration['statistics'] {
  const means = columnSums(sums, STATISTICS.length).map((sum, index) => [STATISTICS[index], sum / samples]);
  return Object.fromEntries(means) as Iteration['statistics'];
}
