// Best responses: what `exploit` trains once, and what a league with `rounds` trains against its own learner.
import type { TrainConfig } from '../config.js';
import { batchedFor } from '../ppo/batch.js';
import { freshState, modelOf, type TrainerState } from '../state.js';

/** Every other seat holds `agent`, playing exactly as it does in an evaluation. */
export function leagueOfOne(agent: string): TrainConfig['league'] {
  return {
    selfPlay: 0,
    scripted: 0,
    tuned: 0,
    evolved: 0,
    snapshots: 0,
    responses: 0,
    rounds: 0,
    responseSteps: 1,
    members: [{ agent, weight: 1 }],
    mixed: 0,
    outnumber: 0,
    swaps: 0,
    noHistory: 0,
    hiddenChips: 0,
    sampling: 0,
    bias: 0,
  };
}

/** Whether the next round is due. The rounds split the learner's own steps into equal parts. */
export function isResponseDue({ config, steps, responses }: TrainerState): boolean {
  const { rounds, responseSteps } = config.league;
  const part = (config.steps - rounds * responseSteps) / (rounds + 1);
  return responses.length < rounds && steps >= part + responses.length * (part + responseSteps);
}

/** A run that starts from the learner's weights, and plays only against the learner as it now is. */
export function responseTo(learner: TrainerState): TrainerState {
  const { config, weights, responses } = learner;
  const { learningRate, entropy, finalEntropy } = config.ppo;
  const own: TrainConfig = {
    ...config,
    steps: config.league.responseSteps,
    // Far from the seeds that people choose for runs.
    seed: (config.seed % 2 ** 32) + 2 ** 32 * (responses.length + 1),
    teacher: undefined,
    loss: undefined,
    shaping: 0,
    finalShaping: 0,
    league: leagueOfOne('learner'),
    ppo: {
      ...batchedFor(config.league.responseSteps, config.ppo),
      learningRate: learningRate / 2,
      entropy: (entropy + finalEntropy) / 2,
    },
  };
  const model = modelOf(learner, weights, learner.steps);
  return {
    ...freshState({ ...learner, config: own }, weights),
    members: [{ kind: 'model', name: 'learner', model }],
    files: learner.files,
    returnSizes: learner.returnSizes,
  };
}
