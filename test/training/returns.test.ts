import { describe, expect, it } from 'vitest';
import { resolveConfig } from '../../training/config.js';
import { League } from '../../training/league/league.js';
import { lambdaReturns } from '../../training/ppo/gae.js';
import { ADVANTAGE, TARGETS, TOOK } from '../../training/ppo/loss.js';
import { Rollout } from '../../training/ppo/rollout.js';
import { initialState } from '../../training/state.js';

function returnsOf(values: number[][], outcomes: (number[] | null)[], lambda: number, games = 1) {
  const width = values[0].length;
  const returns = new Float32Array(outcomes.length * width);
  const trace = {
    games,
    width,
    horizon: outcomes.length / games,
    values: Float32Array.from(values.flat()),
    ended: Uint8Array.from(outcomes, (outcome) => (outcome ? 1 : 0)),
    rewards: Float32Array.from(outcomes.flatMap((outcome) => outcome ?? Array(width).fill(0))),
  };
  lambdaReturns(trace, lambda, returns);
  return [...returns];
}

describe('lambdaReturns', () => {
  // The game ends at the third step, and the next one is cut off after one step.
  const values = [
    [0.5, 0.5],
    [0.25, 0.75],
    [0.5, 0.5],
    [0.125, 0.875],
    [0.75, 0.25],
  ];
  const outcomes = [null, null, [1, 0], null];

  it('mixes later estimates with the outcome, and stops at the end of a game', () => {
    // Step 1: ½ × 0.5 + ½ × 1 = 0.75. Step 0: ½ × 0.25 + ½ × 0.75 = 0.5. Step 3 takes the last estimate.
    expect(returnsOf(values, outcomes, 0.5)).toEqual([0.5, 0.5, 0.75, 0.25, 1, 0, 0.75, 0.25]);
  });

  it('gives the outcome at λ = 1 and the next estimate at λ = 0', () => {
    expect(returnsOf(values, outcomes, 1)).toEqual([1, 0, 1, 0, 1, 0, 0.75, 0.25]);
    expect(returnsOf(values, outcomes, 0)).toEqual([0.25, 0.75, 0.5, 0.5, 1, 0, 0.75, 0.25]);
  });

  it('keeps the games of a batch apart', () => {
    expect(returnsOf([[0], [0], [2], [4], [8], [16]], [null, [1], null, null], 0.5, 2)).toEqual([
      5, 1, 8, 16,
    ]);
  });
});

describe('Rollout', () => {
  it('credits each move to its mover, also when one seat moves twice running', async () => {
    // The cards 3 and 4. Seat A passes; seat B takes, moves again and takes. The scores are A −1, B 0, C −2.
    const config = resolveConfig({
      encoder: 'derived',
      rules: { minCard: 3, maxCard: 4, removed: 0, chips: 2 },
      league: { selfPlay: 1, scripted: 0, snapshots: 0 },
      ppo: { games: 1, shards: 1, horizon: 3, minibatches: 1, lambda: 0.5 },
    });
    const state = await initialState(config);
    const rollout = new Rollout(state, { reward: 'win', matchmaker: new League(state, []) }, 0);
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
    expect(await rollout.collect(network, 0)).toMatchObject({ steps: 3, games: 1 });

    const labels = [0, 1, 2].map((time) => rollout.samplesAt(time, 1)[0].labels);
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
