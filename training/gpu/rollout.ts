// ../ppo/collector.ts on the GPU. One workgroup plays one game from one choice of the learner to the next, its
// opponents' networks included. So any game may seat any opponents, and every row is a sample.
import { outputCount } from '../../models/model.js';
import { type Tally, WIN_UNITS } from '../league/population.js';
import { POINTS_PER_WIN } from '../ppo/reward.js';
import { sizesOf, type TrainerState } from '../state.js';
import { type Device, MAX_WORK } from './device.js';
import { FEATURES } from './features.js';
import { constants, type Kernel, kernel } from './kernel.js';
import type { GpuLeague } from './league.js';
import type { GpuNetwork } from './network.js';
import { OPPONENTS } from './opponents.js';
import { matrix } from './product.js';
import { PROFILES } from './profiles.js';
import { type GpuSamples, layoutOf } from './samples.js';
import { TABLE, undealtGames } from './table.js';

/** What a finished game is worth to `seat`, in WGSL. */
const REWARDS: Partial<Record<string, string>> = {
  win: 'mix(winShare(seat), 1 / f32(table.players) + margin(seat) / POINTS_PER_WIN, args.shaping)',
  margin: 'margin(seat) / POINTS_PER_WIN',
  score: '-f32(score(seat)) / POINTS_PER_WIN',
};

/** A frozen network reads each weight for one product alone, which costs about this many of a tiled product's. */
const WORK_PER_FROZEN_WEIGHT = 8;
/** The rest of a game's step, in the same measure. */
const WORK_PER_STEP = 100_000;

const STEP = /* wgsl */ `
// Integers, whose sums do not depend on their order.
struct Tally { games: atomic<u32>, wins: atomic<u32> }
struct Totals { steps: atomic<u32>, games: atomic<u32>, tallies: array<Tally> }

// The agent that the lanes are to work for.
var<workgroup> mover: Agent;
// The first lane's: the choices made so far, and the row of the learner's last move until its game ends.
var<private> choices: u32;
var<private> openRow = -1;

// The first lane's too: the true chips, while a player is shown a guess at them.
var<private> purses: array<i32, SEATS>;

// As Table.seenBy, in a game that hides them. showChips must follow before the next move.
fn hideChips() {
  if (series.hidden != CHIPS) { return; }
  let rivals = table.players - 1;
  var hidden = 0;
  for (var turn = 1; turn <= rivals; turn++) {
    purses[turn] = seats[seatAt(turn)].chips;
    hidden += purses[turn];
  }
  for (var turn = 1; turn <= rivals; turn++) { seats[seatAt(turn)].chips = (hidden + rivals - turn) / rivals; }
}

fn showChips() {
  if (series.hidden != CHIPS) { return; }
  for (var turn = 1; turn < table.players; turn++) { seats[seatAt(turn)].chips = purses[turn]; }
}

fn margin(seat: i32) -> f32 {
  return ratio(totalScore() - score(seat) * table.players, table.players - 1);
}

// A game that ends before the learner has moved in it counts for a style's tally, and gives no sample.
fn endGame() {
  let rival = seats[1].agent;
  if (rival.kind == STYLE && rival.index < EVOLVED && areAll(2, rival)) {
    atomicAdd(&totals.tallies[rival.index].games, 1);
    atomicAdd(&totals.tallies[rival.index].wins, u32(round(WIN_UNITS * winShare(0))));
  }
  if (openRow < 0) { return; }
  atomicAdd(&totals.games, 1);
  moves[openRow].ended = 1;
  for (var seat = 0; seat < table.players; seat++) {
    moves[openRow].outcomes[seat] = vec2f(reward(seat), winShare(seat));
  }
  openRow = -1;
}

// Draws the learner's move from its network's outputs.
fn learnerTakes(row: i32) -> bool {
  let logit = outputs[row][TAKE_LOGIT];
  let takes = chance(AGENT, sigmoid(logit));
  labels[row][TOOK] = f32(takes);
  labels[row][OLD_PROB] = sigmoid(select(-logit, logit, takes));
  moves[row].ended = 0;
  openRow = row;
  return takes;
}

fn networkTakes(logit: f32) -> bool {
  if (series.temperature == 0 && logit != 0) { return logit > 0; }
  return chance(AGENT, sigmoid(logit));
}

// Plays the choice that has been made, if any, and then forced takes, bots and new deals, until a network has a choice.
fn playOn(hasChosen: bool, choice: bool) {
  var takes = choice;
  var mustPlay = hasChosen;
  choices += u32(hasChosen);
  loop {
    if (mustPlay) {
      // Where the history is hidden, all stay newcomers.
      if (PROFILE_WORDS > 0 && series.hidden == NOTHING && !isForced()) { watchMove(takes); }
      play(takes);
    }
    if (isOver()) { endGame(); startGame(); }
    mover = seats[table.player].agent;
    mustPlay = true;
    takes = true;
    if (isForced()) { continue; }
    hideChips();
    if (mover.kind == LEARNER || mover.kind == NETWORK) { return; }
    takes = chance(AGENT, botTakeChance(mover));
    showChips();
    choices++;
  }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  let lane = i32(index);
  let game = args.firstGame + i32(group.x);
  let row = args.time * GAMES + game;
  let teacher = league.teacher;
  loadGame(game, lane);
  workgroupBarrier();

  var hasChosen = args.time > 0;
  var takes = false;
  var logit = 0.0;
  if (lane == 0 && hasChosen) { takes = learnerTakes(row - GAMES); }
  loop {
    if (lane == 0) { playOn(hasChosen, takes); }
    let agent = workgroupUniformLoad(&mover);
    let isLearner = agent.kind == LEARNER;
    writeView(lane);
    if (!isLearner || teacher.kind == NETWORK) { logit = takeLogit(select(agent.index, teacher.index, isLearner), lane); }
    if (isLearner) { break; }
    if (lane == 0) { showChips(); takes = networkTakes(logit + agent.lean); }
    hasChosen = true;
  }

  for (var input = lane; input < INPUTS; input += LANES) {
    observations[row * INPUTS + input] = feature(league.slots[input]);
  }
  if (lane == 0) {
    moves[row].mover = table.player;
    labels[row][PLAYERS] = f32(table.players);
    labels[row][SELF_PLAY] = f32(areAll(0, Agent(LEARNER, 0, 0)));
    if (teacher.kind == NETWORK) {
      labels[row][TEACHER_PROB] = sigmoid(logit);
    } else if (teacher.kind != LEARNER) {
      labels[row][TEACHER_PROB] = botTakeChance(seated(teacher));
    }
    atomicAdd(&totals.steps, choices);
    showChips();
  }
  workgroupBarrier();
  storeGame(game, lane);
}`;

type StepKernel = Kernel<
  'firstGame' | 'time' | 'shaping',
  'league' | 'frozen' | 'outputs',
  'games' | 'observations' | 'labels' | 'moves' | 'totals'
>;

function stepKernel(state: TrainerState, league: GpuLeague): StepKernel {
  return kernel({
    args: { firstGame: 'i32', time: 'i32', shaping: 'f32' },
    reads: { league: 'League', frozen: 'array<f32>', outputs: 'array<Outputs>' },
    writes: {
      games: 'array<Game>',
      observations: 'array<f32>',
      labels: 'array<Labels>',
      moves: 'array<Move>',
      totals: 'Totals',
    },
    code: [
      constants({ WIN_UNITS, POINTS_PER_WIN }),
      `fn reward(seat: i32) -> f32 { return ${REWARDS[state.config.reward]}; }`,
      layoutOf(state),
      TABLE,
      PROFILES,
      FEATURES,
      OPPONENTS,
      league.code,
      STEP,
    ].join('\n'),
  });
}

export class GpuRollout {
  /** The games in flight, and the struct `Totals` of their last `collect`. */
  readonly buffers: Record<'games' | 'totals', GPUBuffer>;
  private readonly step: StepKernel;

  constructor(
    private readonly device: Device,
    private readonly state: TrainerState,
    private readonly league: GpuLeague,
    private readonly samples: GpuSamples,
  ) {
    const { config, encoder, deviceGames, population } = state;
    const { games } = config.ppo;
    this.buffers = {
      games: device.buffer(
        'the games',
        deviceGames ?? undealtGames(games, encoder.seats, config.seed + state.steps),
      ),
      totals: device.buffer('the totals', 2 + 2 * Math.max(1, population.length)),
    };
    this.step = stepKernel(state, league);
  }

  /** Queues `horizon` steps of every game, and their targets and advantages. */
  async collect(network: GpuNetwork, shaping: number): Promise<void> {
    const { device, state, league, samples } = this;
    const { games, horizon } = state.config.ppo;
    const [inputs, outputs] = [sizesOf(state)[0], outputCount(state.encoder.seats)];
    const buffers = { ...this.buffers, ...league.buffers, ...samples.buffers };
    const work = WORK_PER_STEP + state.encoder.seats * league.maxWeights * WORK_PER_FROZEN_WEIGHT;
    const slice = Math.min(network.capacity, Math.ceil(MAX_WORK / work));
    device.write(buffers.totals, new Uint8Array(buffers.totals.size));
    for (let firstGame = 0; firstGame < games; firstGame += slice) {
      const rows = Math.min(slice, games - firstGame);
      for (let time = 0; time <= horizon; time++) {
        const row = time * games + firstGame;
        device.dispatch(this.step, buffers, { firstGame, time, shaping }, [rows], rows * work);
        network.forward(
          rows,
          matrix(buffers.observations, inputs, row * inputs),
          matrix(buffers.outputs, outputs, row * outputs),
        );
        await device.keepPace();
      }
    }
    samples.writeTargets();
  }

  /** From the contents of `buffers.totals`. */
  totalsOf([steps, games, ...tallies]: Uint32Array): { steps: number; games: number; tallies: Tally[] } {
    const byStyle = this.state.population.map((_, style) => ({
      games: tallies[2 * style],
      wins: tallies[2 * style + 1],
    }));
    return { steps, games, tallies: byStyle };
  }
}
