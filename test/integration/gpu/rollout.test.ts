import { describe, expect, it } from 'vitest';
import type { AgentSpec } from '../../../agents/spec.js';
import type { Policy } from '../../../env/agent.js';
import { Random } from '../../../env/random.js';
import { resolveConfig, type TrainSettings } from '../../../training/config.js';
import { GpuLeague } from '../../../training/gpu/league.js';
import { GpuNetwork } from '../../../training/gpu/network.js';
import { GpuRollout } from '../../../training/gpu/rollout.js';
import { Roster } from '../../../training/gpu/roster.js';
import { GpuSamples } from '../../../training/gpu/samples.js';
import { League } from '../../../training/league/league.js';
import { Style } from '../../../agents/styles.js';
import { initialState } from '../../../training/initial-state.js';
import { type LeagueState, modelOf, sizesOf, type TrainerState } from '../../../training/state.js';
import { floatsIn, lacksAdapter, openDevice, worstError } from './adapter.js';
import { Twin } from './twin.js';

const TABLES = {
  players: [{ players: 3, weight: 2 }, 4, 5, 6, 7],
  rules: [
    'standard',
    'tactical',
    'short',
    { minCard: 1, maxCard: 60, removed: 30, chips: 2 },
    // So short that it often ends before the learner has a choice, and often in a tie.
    { minCard: 1, maxCard: 3, removed: 2 },
  ],
} satisfies TrainSettings;

const random = new Random(1);
/** New networks all pass at first. These have opinions. */
const shaken = (weights: Float32Array) => weights.map((weight) => weight + random.between(-0.15, 0.15));

async function stateOf(settings: TrainSettings): Promise<TrainerState> {
  const ppo = { games: 50, horizon: 48, shards: 1, minibatches: 1, lambda: 0.98, valueLambda: 0.8 };
  const state = await initialState(resolveConfig({ ...TABLES, hidden: [9], ppo, ...settings }));
  return { ...state, weights: shaken(state.weights) };
}

async function modelWith(settings: TrainSettings): Promise<AgentSpec> {
  const state = await stateOf(settings);
  return { kind: 'model', name: 'model', model: modelOf(state, state.weights, 0) };
}

/** `playBoth` plays an iteration on the GPU and on its twin, and expects the same samples and totals. */
async function startBoth(state: TrainerState) {
  const device = await openDevice();
  const league = new GpuLeague(device, state, new Roster(state));
  const samples = new GpuSamples(device, state);
  const rollout = new GpuRollout(device, state, league, samples);
  // It takes 50 games in two slices.
  const network = new GpuNetwork(device, sizesOf(state), state.weights, 32);
  const twin = new Twin(state);
  const playBoth = async (shaping: number) => {
    await rollout.collect(network, shaping);
    const expected = twin.collect(shaping);
    const { observations, labels, moments } = samples.buffers;
    // Profiles add up the rounding of a whole series.
    const tolerance = state.encoder.name === 'profiles' ? 2e-4 : 1e-6;
    expect(worstError(await floatsIn(device, observations), expected.observations)).toBeLessThan(tolerance);
    const written = (await floatsIn(device, labels)).subarray(0, expected.labels.length);
    expect(worstError(written, expected.labels)).toBeLessThan(1e-4);
    expect(samples.explainedVariance(await floatsIn(device, moments))).toBeCloseTo(
      expected.explainedVariance,
      3,
    );
    const totals = rollout.totalsOf(new Uint32Array((await device.read(rollout.buffers.totals))[0]));
    expect(totals).toEqual(expected.totals);
    return totals;
  };
  return { league, twin, playBoth };
}

/** Plays two iterations, with a change of the league between them. */
async function expectSameGames(state: TrainerState, change: Partial<LeagueState> = {}) {
  const { league, twin, playBoth } = await startBoth(state);
  await playBoth(0.3);
  league.update({ ...state, ...change });
  twin.update({ ...state, ...change });
  const totals = await playBoth(0);
  expect(totals.games).toBeGreaterThan(20);
  expect(twin.unplayed).toBeGreaterThan(0);
  return totals;
}

const NOBODY = { selfPlay: 0, scripted: 0, evolved: 0, snapshots: 0, outnumber: 0 };
const EVERYBODY = {
  selfPlay: 1,
  scripted: 2,
  tuned: 1,
  evolved: 3,
  snapshots: 2,
  responses: 1,
  rounds: 2,
  responseSteps: 1,
  members: [
    { agent: 'advice', weight: 2, players: [3, 4] },
    { agent: 'random', weight: 1, rules: 'tactical' },
    { agent: 'styles', weight: 1 },
  ],
  swaps: 0.4,
  mixed: 0.3,
  outnumber: 0.2,
  noHistory: 0.25,
  hiddenChips: 0.2,
  sampling: 0.6,
} satisfies TrainSettings['league'];

describe.skipIf(lacksAdapter)(
  'the shaders play as the engine does, at every table size and under any rules',
  () => {
    it('with the combined inputs, against models of every encoder and shape, and with a model to teach', async () => {
      const members = [
        await modelWith({ encoder: 'planes', hidden: [131, 7] }),
        await modelWith({ encoder: 'derived', hidden: [5] }),
        await modelWith({ encoder: 'profiles', hidden: [6] }),
        await modelWith({ encoder: 'habits', hidden: [12, 33, 10], hiddenChips: true }),
        await modelWith({ encoder: 'combined', hidden: [16], players: [3, 4] }),
      ];
      const league = {
        ...NOBODY,
        members: ['random', 'random', 'random', 'random', { agent: 'random', players: [3, 4] }],
      };
      const state = await stateOf({ encoder: 'combined', league });
      await expectSameGames({ ...state, members, teacher: await modelWith({ hidden: [8] }) });
    });

    it('with the profiles and the margin, in a league that gains networks and changes its styles', async () => {
      const start = await stateOf({
        encoder: 'profiles',
        series: 2,
        reward: 'margin',
        league: EVERYBODY,
        teacher: 'threshold:4.5',
      });
      const [first, second, response] = [0, 1, 2].map(() => shaken(start.weights));
      const { tallies } = await expectSameGames(
        { ...start, snapshots: [first] },
        { snapshots: [first, second], responses: [response], population: start.population.toReversed() },
      );
      expect(tallies.filter(({ wins }) => wins > 0).length).toBeGreaterThan(2);
    });

    it('with the planes, hidden chips and the score, against bots and styles', async () => {
      const league = {
        ...NOBODY,
        scripted: 0.2,
        evolved: 0.4,
        members: ['advice', 'threshold:7', 'threshold:-0.5'],
      };
      await expectSameGames(
        await stateOf({
          encoder: 'planes',
          hiddenChips: true,
          reward: 'score',
          league,
          teacher: 'advice',
          series: 1,
        }),
      );
    });

    it('with a guess at hidden chips, against a model that is used to seeing them', async () => {
      const state = await stateOf({
        hiddenChips: true,
        teacher: 'styles',
        league: { ...NOBODY, selfPlay: 0.1, members: ['random'] },
      });
      const encoder = { ...state.encoder, hiddenChips: 'even' as const };
      await expectSameGames({ ...state, encoder, members: [await modelWith({})] });
    });

    it('through the longest series of whole games, against champions and a network for seven', async () => {
      const ppo = { games: 6, horizon: 512, shards: 1, minibatches: 1 };
      const league = { selfPlay: 0.1, swaps: 0.5, members: ['champion', 'champion-3', 'random'] };
      const state = await stateOf({ players: 3, rules: 'standard', series: 10, ppo, league });
      const members = state.members.with(2, await modelWith({ hidden: [128, 128] }));
      const { twin, playBoth } = await startBoth({ ...state, members });
      await playBoth(0);
      await playBoth(0);
      expect(twin.mostEarlier).toBe(10);
      expect(twin.swaps).toBeGreaterThan(0);
    });
  },
);

it("the twin, and so the GPU, draws each kind of series and opponent as often as the CPU's league does", async () => {
  const start = await stateOf({ league: EVERYBODY });
  const state = { ...start, snapshots: [start.weights], responses: [start.weights] };
  const twin = new Twin(state);
  const league = new League(state, twin.members);
  const kindOf = (policy: Policy | null, lean = 0) => {
    if (!policy || twin.members.includes(policy)) return `member ${twin.members.indexOf(policy!)}`;
    if (policy instanceof Style) return policy.traits.greed ? 'greedy' : 'other style';
    return lean === 0 ? 'network' : 'leaning network';
  };
  const draws = 20_000;
  const shares: Record<string, [number, number]> = {};
  type Terms = { games: number; swapsAfter?: number; hidden?: string; temperature: number };
  const count = (side: number, kinds: string[], { games, swapsAfter, hidden, temperature }: Terms) => {
    const facts = [
      kinds[1],
      `last ${kinds.at(-1)}`,
      `alike ${kinds[1] === kinds[2]}`,
      `${kinds.length} players`,
      `${games} games`,
      `swaps after ${swapsAfter}`,
      `hidden ${hidden}`,
      `temperature ${temperature}`,
    ];
    for (const fact of facts) (shares[fact] ??= [0, 0])[side] += 1 / draws;
  };
  for (let draw = 0; draw < draws; draw++) {
    const cpu = league.draw(random, league.round);
    count(
      0,
      cpu.seats.map((policy, seat) => kindOf(policy && policy.seated(random), cpu.leans![seat])),
      { ...cpu, swapsAfter: cpu.change?.after, hidden: cpu.hidden?.[0] },
    );
    const series = twin.drawSeries(random);
    const { seats, temperature } = twin.drawPlayers(series.rules, random);
    count(
      1,
      seats.map(({ policy, lean }) => kindOf(policy, lean)),
      { ...series, temperature },
    );
  }
  expect(Object.keys(shares)).toHaveLength(48);
  for (const [fact, [cpu, gpu]] of Object.entries(shares))
    expect(Math.abs(gpu - cpu), fact).toBeLessThan(0.015);
});
