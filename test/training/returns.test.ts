import { describe, expect, it } from 'vitest';
import { resolveConfig } from '../../training/config.js';
import { League } from '../../training/league/league.js';
import { writeAdvantages } from '../../training/ppo/advantages.js';
import { Collector } from '../../training/ppo/collector.js';
import { ADVANTAGE, PLAYERS, sampleWidth, SELF_PLAY, TARGETS, TOOK } from '../../training/ppo/loss.js';
import { Trajectory } from '../../training/ppo/trajectory.js';
import { initialState } from '../../training/initial-state.js';
import { playedTrajectory, samplesAt } from './tiny.js';
import { policyFrom } from '../agents/policies.js';

/** Seat 0 makes every move. Gives its targets and its standardised advantages, row by row. */
function returnsOf(
  values: number[],
  outcomes: (number | null)[],
  lambda: number,
  valueLambda: number,
  games = 1,
) {
  const trajectory = new Trajectory(games, outcomes.length / games, 3, 1, 1);
  values.forEach((value, row) => {
    trajectory.outputs[row * 7 + 1] = value;
    trajectory.labels[row * sampleWidth(3) + PLAYERS] = 3;
    trajectory.ended[row] = +(typeof outcomes[row] === 'number');
    trajectory.rewards[row * 3] = outcomes[row] ?? 0;
  });
  writeAdvantages(trajectory, { lambda, valueLambda });
  const column = (label: number) => outcomes.map((_, row) => trajectory.labels[row * sampleWidth(3) + label]);
  return { targets: column(TARGETS), advantages: column(ADVANTAGE) };
}

function standardized(values: number[]) {
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  const deviation = Math.hypot(...values.map((value) => value - mean)) / Math.sqrt(values.length);
  return values.map((value) => expect.closeTo((value - mean) / deviation, 5));
}

describe('returns', () => {
  // The game ends at the third step, and the next one is cut off after one step.
  const values = [0.5, 0.25, 0.5, 0.125, 0.75];
  const outcomes = [null, null, 1, null];

  it('mix later estimates with the outcome, and stop at the end of a game', () => {
    // Step 1: ½ × 0.5 + ½ × 1 = 0.75. Step 0: ½ × 0.25 + ½ × 0.75 = 0.5. Step 3 takes the last estimate.
    expect(returnsOf(values, outcomes, 0.5, 0.5).targets).toEqual([0.5, 0.75, 1, 0.75]);
  });

  it('are the outcome at λ = 1 and the next estimate at λ = 0, for the policy and the critic apart', () => {
    expect(returnsOf(values, outcomes, 1, 0)).toEqual({
      targets: [0.25, 0.5, 1, 0.75],
      advantages: standardized([0.5, 0.75, 0.5, 0.625]),
    });
    expect(returnsOf(values, outcomes, 0, 1)).toEqual({
      targets: [1, 1, 1, 0.75],
      advantages: standardized([-0.25, 0.25, 0.5, 0.625]),
    });
  });

  it('keep the games of a batch apart', () => {
    expect(returnsOf([0, 0, 2, 4, 8, 16], [null, 1, null, null], 0.5, 0.5, 2).targets).toEqual([5, 1, 8, 16]);
  });
});

describe('the collector', () => {
  const alone = { selfPlay: 0, scripted: 0, members: ['random'] };

  it('never shows the learner a game that is over', async () => {
    const ppo = { games: 8, shards: 1, horizon: 32 };
    const state = await initialState(resolveConfig({ encoder: 'derived', league: alone, ppo }));
    // An opponent that starts takes every card, so that most games end before the learner's turn.
    const { observations, inputs } = playedTrajectory(state, undefined, [
      policyFrom({ takeChance: () => 1 }),
    ]);
    expect(observations.filter((card, at) => at % inputs === 0 && card === 0)).toHaveLength(0);
  });

  it('asks an opponent once for all the games that wait on it', async () => {
    const ppo = { games: 64, shards: 1, horizon: 1, minibatches: 1 };
    const state = await initialState(resolveConfig({ league: alone, ppo }));
    const batches: number[] = [];
    const takeChances = (tables: readonly unknown[]) => (batches.push(tables.length), tables.map(() => 0));
    const { labels } = playedTrajectory(state, undefined, [
      policyFrom({ takeChance: () => NaN, takeChances, batched: true }),
    ]);
    // Two rounds of passes lead up to the learner's first move, and two follow it.
    expect(batches).toHaveLength(4);
    expect(batches[3]).toBeGreaterThan(32);
    expect(labels[SELF_PLAY]).toBe(0);
  });

  it('credits each move to its mover, also when one seat moves twice running', async () => {
    // The cards 3 and 4. Seat A passes; seat B takes, moves again and takes. The scores are A −1, B 0, C −2.
    const config = resolveConfig({
      encoder: 'derived',
      rules: { minCard: 3, maxCard: 4, removed: 0, chips: 2 },
      league: { selfPlay: 1, scripted: 0, snapshots: 0 },
      ppo: { games: 1, shards: 1, horizon: 3, minibatches: 1, lambda: 0.5, valueLambda: 0.5 },
    });
    const state = await initialState(config);
    const collector = new Collector(state, { reward: 'win', league: new League(state, []) }, 0);
    // The logit, then the values from the mover on: A B C, then B C A twice, then the next game.
    const script = [
      [-50, 0.5, 0.25, 0.25],
      [50, 0.125, 0.5, 0.375],
      [50, 0.25, 0.5, 0.25],
      [0, 9, 9, 9],
    ];
    const outputs = new Float32Array(7);
    const network = {
      capacity: 1,
      inputs: new Float32Array(200),
      outputs,
      forward: () => outputs.set(script.shift()!),
    };
    expect(collector.collect(network, 0)).toEqual({ steps: 3, games: 1 });
    writeAdvantages(collector.trajectory, config.ppo);

    const labels = [0, 1, 2].map((time) => samplesAt(collector.trajectory, [time]).labels);
    expect(labels.map((row) => row[TOOK])).toEqual([0, 1, 1]);
    // As A B C: step 2 is (0, 0, 1); step 1 is ½(¼, ¼, ½) + ½ of that; step 0 is ½(⅜, ⅛, ½) + ½ of that.
    expect(labels.map((row) => [...row.subarray(TARGETS, TARGETS + 3)])).toEqual([
      [0.25, 0.125, 0.625],
      [0.125, 0.75, 0.125],
      [0, 1, 0],
    ]);
    // The advantages are −¼, 0 and −¼, which standardise to −√½, √2 and −√½.
    [-Math.SQRT1_2, Math.SQRT2, -Math.SQRT1_2].forEach((value, time) =>
      expect(labels[time][ADVANTAGE]).toBeCloseTo(value, 5),
    );
  });
});
