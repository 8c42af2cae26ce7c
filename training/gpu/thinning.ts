// Which samples are trained on, and in what order: `Trajectory.minibatch` on the GPU.
import { SURE } from '../ppo/loss.js';
import type { Design } from '../state.js';
import type { Device } from './device.js';
import { constants, type Kernel, kernel, startsOf } from './kernel.js';
import { type GpuSamples, layoutOf } from './samples.js';

/** One workgroup lists the rows of one step that are trained on. Each thread takes a stretch of the games. */
function keepKernel(layout: string): Kernel<'thinning', 'labels', 'kept' | 'counts'> {
  return kernel({
    args: { thinning: 'i32' },
    reads: { labels: 'array<Labels>' },
    writes: { kept: 'array<i32>', counts: 'array<i32>' },
    code: /* wgsl */ `
${layout}
${constants({ SURE })}
const STRETCH = (GAMES + THREADS - 1) / THREADS;
var<workgroup> found: array<i32, THREADS>;

fn isTrainedOn(time: i32, game: i32) -> bool {
  return labels[time * GAMES + game][OLD_PROB] < SURE || (time + game) % args.thinning == 0;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  let time = i32(group.x);
  let thread = i32(index);
  let end = min(GAMES, (thread + 1) * STRETCH);
  for (var game = thread * STRETCH; game < end; game++) { found[thread] += i32(isTrainedOn(time, game)); }
  workgroupBarrier();
  var place = 0;
  for (var earlier = 0; earlier < thread; earlier++) { place += found[earlier]; }
  for (var game = thread * STRETCH; game < end; game++) {
    if (!isTrainedOn(time, game)) { continue; }
    kept[time * GAMES + place] = time * GAMES + game;
    place++;
  }
  if (thread == THREADS - 1) { counts[time] = place; }
}`,
  });
}

/** The types of `GpuOrder.buffers`, for a kernel that has `SAMPLE_ROW`. */
export const ORDER = { steps: 'array<Step>', kept: 'array<i32>' } as const;

/** The row of sample `args.first + index` of the order, which lies in the steps `args.firstStep` to `args.lastStep`. */
export const SAMPLE_ROW = /* wgsl */ `
struct Step { time: i32, firstSample: i32 }

fn sampleRow(index: i32) -> i32 {
  let at = args.first + index;
  var low = args.firstStep;
  for (var high = args.lastStep; low < high; ) {
    let middle = (low + high + 1) / 2;
    if (steps[middle].firstSample <= at) { low = middle; } else { high = middle - 1; }
  }
  return kept[steps[low].time * GAMES + at - steps[low].firstSample];
}
`;

export class GpuOrder {
  readonly buffers: Record<keyof typeof ORDER | 'counts', GPUBuffer>;
  private readonly keep: ReturnType<typeof keepKernel>;

  constructor(
    private readonly device: Device,
    private readonly design: Design,
    private readonly samples: GpuSamples,
  ) {
    const { games, horizon, epochs } = design.config.ppo;
    this.buffers = {
      steps: device.buffer('the order of the steps', 2 * epochs * horizon),
      kept: device.buffer('the rows that are trained on', games * horizon),
      counts: device.buffer('the samples of each step', horizon),
    };
    this.keep = keepKernel(layoutOf(design));
  }

  /**
   * Lays the samples of the steps `times` end to end, and returns where each step starts and the last one ends.
   * It waits for the rollout, since the host sizes the dispatches that follow.
   */
  async arrange(times: readonly number[]): Promise<number[]> {
    const { device, buffers } = this;
    const { horizon, thinning } = this.design.config.ppo;
    device.dispatch(this.keep, { ...this.samples.buffers, ...buffers }, { thinning }, [horizon]);
    const counts = new Int32Array((await device.read(buffers.counts))[0]);
    const starts = startsOf(times.map((time) => counts[time]));
    device.write(buffers.steps, Int32Array.from(times.flatMap((time, step) => [time, starts[step]])));
    return starts;
  }
}
