// The samples of an iteration as the GPU holds them, and their returns: ../ppo/advantages.ts in WGSL.
import { FIRST_VALUE, firstShareLogit, outputCount, TAKE_LOGIT } from '../../models/model.js';
import {
  ADVANTAGE,
  OLD_PROB,
  PLAYERS,
  sampleWidth,
  SELF_PLAY,
  TARGETS,
  TEACHER_PROB,
  TOOK,
} from '../ppo/loss.js';
import { type Design, sizesOf } from '../state.js';
import type { Device } from './device.js';
import { columnSums, constants, groupsFor, type Kernel, kernel, MATH, THREADS } from './kernel.js';

/** WGSL for the shapes of a run and the layout of its samples. Step t of game g is row t × GAMES + g. */
export function layoutOf(design: Design): string {
  const { seats } = design.encoder;
  const { games, horizon } = design.config.ppo;
  return /* wgsl */ `
${constants({ GAMES: games, HORIZON: horizon, SEATS: seats, INPUTS: sizesOf(design)[0] })}
${constants({ TAKE_LOGIT, FIRST_VALUE, FIRST_SHARE: firstShareLogit(seats) })}
${constants({ TOOK, OLD_PROB, ADVANTAGE, PLAYERS, SELF_PLAY, TEACHER_PROB, TARGETS })}
alias Outputs = array<f32, ${outputCount(seats)}>;
alias Labels = array<f32, ${sampleWidth(seats)}>;
// By seat: a reward and a win share, or estimates of them.
alias Values = array<vec2f, SEATS>;
// The outcomes are those of a move that ended its game.
struct Move { mover: i32, ended: i32, outcomes: Values }

// The win shares that a network's outputs estimate, from the mover on.
fn winSharesOf(logits: Outputs, players: i32) -> array<f32, SEATS> {
  var highest = logits[FIRST_SHARE];
  for (var turn = 1; turn < players; turn++) { highest = max(highest, logits[FIRST_SHARE + turn]); }
  var shares = array<f32, SEATS>();
  var total = 0.0;
  for (var turn = 0; turn < players; turn++) {
    shares[turn] = exp(logits[FIRST_SHARE + turn] - highest);
    total += shares[turn];
  }
  for (var turn = 0; turn < players; turn++) { shares[turn] /= total; }
  return shares;
}
${MATH}`;
}

/** One thread goes back through one game. Each workgroup leaves the sums that the variances need. */
function returnsKernel(
  layout: string,
): Kernel<'lambda' | 'valueLambda', 'outputs' | 'moves', 'labels' | 'moments'> {
  return kernel({
    args: { lambda: 'f32', valueLambda: 'f32' },
    reads: { outputs: 'array<Outputs>', moves: 'array<Move>' },
    writes: { labels: 'array<Labels>', moments: 'array<vec4f>' },
    code: /* wgsl */ `
${layout}
fn estimatesAt(row: i32) -> Values {
  let players = i32(labels[row][PLAYERS]);
  let shares = winSharesOf(outputs[row], players);
  var values = Values();
  for (var turn = 0; turn < players; turn++) {
    values[(moves[row].mover + turn) % players] = vec2f(outputs[row][FIRST_VALUE + turn], shares[turn]);
  }
  return values;
}

// Returns the sums of the mover's errors, of their squares, of its returns and of their squares.
fn writeTargets(game: i32) -> vec4f {
  var sums = vec4f();
  var later = estimatesAt(HORIZON * GAMES + game);
  // The critic's returns, and the policy's.
  var returns = later;
  var gains = later;
  for (var row = (HORIZON - 1) * GAMES + game; row >= 0; row -= GAMES) {
    let mover = moves[row].mover;
    let players = i32(labels[row][PLAYERS]);
    for (var seat = 0; seat < SEATS; seat++) {
      let outcome = moves[row].outcomes[seat];
      returns[seat] = select(mix(later[seat], returns[seat], args.valueLambda), outcome, moves[row].ended == 1);
      gains[seat] = select(mix(later[seat], gains[seat], args.lambda), outcome, moves[row].ended == 1);
    }
    for (var turn = 0; turn < SEATS; turn++) {
      let targets = select(vec2f(), returns[(mover + turn) % players], turn < players);
      labels[row][TARGETS + turn] = targets.x;
      labels[row][TARGETS + SEATS + turn] = labels[row][SELF_PLAY] * targets.y;
    }
    later = estimatesAt(row);
    let gain = gains[mover].x;
    let error = gain - later[mover].x;
    labels[row][ADVANTAGE] = error;
    sums += vec4f(error, error * error, gain, gain * gain);
  }
  return sums;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var sums = vec4f();
  if (id.x < GAMES) { sums = writeTargets(i32(id.x)); }
  for (var k = 0; k < 4; k++) { sums[k] = workgroupSum(i32(id.x % THREADS), sums[k]); }
  if (id.x % THREADS == 0) { moments[id.x / THREADS] = sums; }
}`,
  });
}

/** Gives the advantages a mean of 0 and a variance of 1. */
function standardizeKernel(layout: string): Kernel<'rows', 'moments', 'labels'> {
  return kernel({
    args: { rows: 'f32' },
    reads: { moments: 'array<vec4f>' },
    writes: { labels: 'array<Labels>' },
    code: /* wgsl */ `
${layout}
@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let thread = i32(id.x % THREADS);
  let mean = workgroupSum(thread, moments[thread].x) / args.rows;
  let variance = max(0, workgroupSum(thread, moments[thread].y) / args.rows - mean * mean);
  if (id.x < HORIZON * GAMES) {
    labels[id.x][ADVANTAGE] = (labels[id.x][ADVANTAGE] - mean) / (sqrt(variance) + 1e-8);
  }
}`,
  });
}

/** A row for each of `horizon` steps of every game, and one more for the position that the last step led to. */
export class GpuSamples {
  readonly buffers: Record<'observations' | 'outputs' | 'labels' | 'moves' | 'moments', GPUBuffer>;
  private readonly returns: ReturnType<typeof returnsKernel>;
  private readonly standardize: ReturnType<typeof standardizeKernel>;

  constructor(
    private readonly device: Device,
    private readonly design: Design,
  ) {
    const { seats } = design.encoder;
    const { games, horizon } = design.config.ppo;
    const rows = games * (horizon + 1);
    this.buffers = {
      observations: device.buffer('the observations', rows * sizesOf(design)[0]),
      outputs: device.buffer('the estimates', rows * outputCount(seats)),
      labels: device.buffer('the labels', rows * sampleWidth(seats)),
      moves: device.buffer('the moves', rows * (2 + 2 * seats)),
      // There are at most THREADS × THREADS games.
      moments: device.buffer('the moments', 4 * THREADS),
    };
    this.returns = returnsKernel(layoutOf(design));
    this.standardize = standardizeKernel(layoutOf(design));
  }

  /** Works out the targets and the advantages of the steps that have been played. */
  writeTargets(): void {
    const { games, horizon, lambda, valueLambda } = this.design.config.ppo;
    const rows = games * horizon;
    this.device.dispatch(this.returns, this.buffers, { lambda, valueLambda }, [groupsFor(games)]);
    this.device.dispatch(this.standardize, this.buffers, { rows }, [groupsFor(rows)]);
  }

  /** From the contents of `buffers.moments`. */
  explainedVariance(moments: Float32Array): number {
    const { games, horizon } = this.design.config.ppo;
    const [error, squaredError, gain, squaredGain] = columnSums(moments, 4).map(
      (sum) => sum / (games * horizon),
    );
    return 1 - Math.max(0, squaredError - error ** 2) / Math.max(squaredGain - gain ** 2, 1e-12);
  }
}
