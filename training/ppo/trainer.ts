import { Random } from '../../env/random.js';
import type { Model } from '../../models/model.js';
import { isSnapshotDue } from '../league/league.js';
import { evolve } from '../league/population.js';
import { isResponseDue, responseTo } from '../league/response.js';
import { modelOf, type TrainerState } from '../state.js';
import { CpuLearner } from './cpu-learner.js';
import type { Iteration, Learner, Phases } from './learner.js';
import { scheduleAt } from './schedule.js';

/** What one iteration learned. It depends on the config alone, and not on the machine. */
export type Learning = Iteration['statistics'] &
  Record<'explainedVariance' | 'learningRate' | 'games', number> & {
    /** The round, from 1, if the iteration trained a best response rather than the learner. */
    response?: number;
  };

/** No sound run comes near this, and a network within it cannot overflow to answer NaN. */
const MAX_WEIGHT = 1e4;

async function startLearner(state: TrainerState, workers: number): Promise<Learner> {
  if (state.config.backend !== 'webgpu') return CpuLearner.start(state, workers);
  return (await import('../gpu/learner.js')).GpuLearner.start(state);
}

/** A run, one iteration at a time: its schedule, its league and its rounds of best responses. It touches no file. */
export class Trainer {
  /** The config's tfjs backend must be running. */
  static async start(state: TrainerState, workers: number): Promise<Trainer> {
    return new Trainer(state, workers, await Trainer.startWork(state, workers));
  }

  private static startWork(state: TrainerState, workers: number): Promise<Learner | Trainer> {
    return state.response ? Trainer.start(state.response, workers) : startLearner(state, workers);
  }

  private constructor(
    /** Up to date, but for the part that `active` holds. */
    private run: TrainerState,
    private readonly workers: number,
    /** The learner, or the best response that it waits for. One at a time has the threads or the GPU. */
    private active: Learner | Trainer,
  ) {}

  get steps(): number {
    return this.run.steps;
  }

  get iteration(): number {
    return this.run.iteration;
  }

  /** If `signal` cuts the iteration short, this throws its reason, and only `stop` may follow. */
  async iterate(signal?: AbortSignal): Promise<{ learning: Learning; phases: Phases }> {
    if (!(this.active instanceof Trainer) && isResponseDue(this.run)) {
      const state = await this.state();
      await this.switchTo({ ...state, response: responseTo(state) });
    }
    const { active } = this;
    return active instanceof Trainer ? this.trainResponse(active, signal) : this.trainLearner(active, signal);
  }

  model(): Model {
    const { weights } = this.active instanceof Trainer ? this.run : this.active;
    return modelOf(this.run, weights.slice(), this.steps);
  }

  async state(): Promise<TrainerState> {
    const { active, run } = this;
    if (active instanceof Trainer) return { ...run, response: await active.state() };
    return { ...run, deviceGames: undefined, ...(await active.save()) };
  }

  stop(): Promise<void> {
    return this.active.stop();
  }

  private async switchTo(state: TrainerState): Promise<void> {
    await this.active.stop();
    this.run = state;
    this.active = await Trainer.startWork(state, this.workers);
  }

  private async trainLearner(learner: Learner, signal?: AbortSignal): ReturnType<Trainer['iterate']> {
    const { config, iteration, responses } = this.run;
    const schedule = scheduleAt(config, this.steps);
    const { statistics, explainedVariance, games, phases, ...played } = await learner.iterate(
      iteration,
      schedule,
      signal,
    );
    const isSound = (value: number): boolean => Math.abs(value) < MAX_WEIGHT;
    if (!learner.weights.every(isSound) || !Object.values(statistics).every(Number.isFinite)) {
      throw new Error(
        `training diverged: the loss or a weight became NaN or huge after ${this.steps} steps. Try a lower ppo.learningRate`,
      );
    }

    const steps = this.steps + played.steps;
    let { snapshots } = this.run;
    if (isSnapshotDue(config, steps, snapshots.length)) snapshots = [...snapshots, learner.weights.slice()];
    const population = evolve(
      this.run.population,
      played.tallies,
      new Random(config.seed, 'league', iteration),
    );
    const hasChanged =
      snapshots !== this.run.snapshots ||
      population.some(({ genes }, index) => genes !== this.run.population[index].genes);
    if (hasChanged) await learner.setLeague({ snapshots, responses, population });
    this.run = { ...this.run, steps, iteration: iteration + 1, snapshots, population };
    return {
      learning: { ...statistics, explainedVariance, learningRate: schedule.learningRate, games },
      phases,
    };
  }

  private async trainResponse(response: Trainer, signal?: AbortSignal): ReturnType<Trainer['iterate']> {
    const { config, steps, iteration, responses } = this.run;
    const before = response.steps;
    const { learning, phases } = await response.iterate(signal);
    this.run = { ...this.run, steps: steps + response.steps - before, iteration: iteration + 1 };
    if (response.steps >= config.league.responseSteps)
      await this.switchTo({
        ...this.run,
        response: undefined,
        responses: [...responses, response.model().weights],
      });
    return { learning: { ...learning, response: responses.length + 1 }, phases };
  }
}
