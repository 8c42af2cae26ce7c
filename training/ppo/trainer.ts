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
export type Learning = Omit<Iteration['statistics'], 'imitation'> &
  Pick<Iteration, 'terms'> &
  Record<'explainedVariance' | 'learningRate' | 'games', number> & {
    /** The round, from 1, if the iteration trained a best response rather than the learner. */
    response?: number;
  };

/** No sound run comes near this, and a network within it cannot overflow to answer NaN. */
const MAX_WEIGHT = 1e4;

async function createLearner(state: TrainerState, workers: number): Promise<Learner> {
  if (state.config.backend !== 'webgpu') return new CpuLearner(state, workers);
  return (await import('../gpu/learner.js')).GpuLearner.open(state);
}

/**
 * A run, one iteration at a time: its schedule, its league and its rounds of best responses. It touches no file.
 * `stop` may come at any moment, and makes whatever is under way fail.
 */
export class Trainer {
  /** Whether `active` has changed what it began with. */
  private hasIterated = false;
  private isStopped = false;

  static async create(state: TrainerState, workers: number): Promise<Trainer> {
    return new Trainer(state, workers, await Trainer.createWork(state, workers));
  }

  private static createWork(state: TrainerState, workers: number): Promise<Learner | Trainer> {
    return state.response ? Trainer.create(state.response, workers) : createLearner(state, workers);
  }

  private constructor(
    /** Up to date, but for the part that `active` holds. */
    private run: TrainerState,
    private readonly workers: number,
    /** The learner, or the best response that it waits for. One at a time has the threads or the GPU. */
    private active: Learner | Trainer,
  ) {}

  /** Fails if the run cannot be carried out: for its backend, its memory or a part of the user's own. */
  get started(): Promise<unknown> {
    return this.active.started;
  }

  get steps(): number {
    return this.run.steps;
  }

  get iteration(): number {
    return this.run.iteration;
  }

  async iterate(): Promise<{ learning: Learning; phases: Phases }> {
    await this.started;
    if (!(this.active instanceof Trainer) && isResponseDue(this.run)) {
      const state = await this.state();
      await this.switchTo({ ...state, response: responseTo(state) });
    }
    const { active } = this;
    this.hasIterated = true;
    return active instanceof Trainer ? this.trainResponse(active) : this.trainLearner(active);
  }

  model(): Model {
    const { weights } = this.active instanceof Trainer ? this.run : this.active;
    return modelOf(this.run, weights.slice(), this.steps);
  }

  async state(): Promise<TrainerState> {
    const { active, run } = this;
    if (!this.hasIterated) return run;
    if (active instanceof Trainer) return { ...run, response: await active.state() };
    return { ...run, deviceGames: undefined, ...(await active.save()) };
  }

  stop(): Promise<void> {
    this.isStopped = true;
    return this.active.stop();
  }

  private async switchTo(state: TrainerState): Promise<void> {
    await this.active.stop();
    this.run = state;
    this.hasIterated = false;
    this.active = await Trainer.createWork(state, this.workers);
    await Promise.all([this.active.started, this.isStopped && this.active.stop()]);
  }

  private async trainLearner(learner: Learner): ReturnType<Trainer['iterate']> {
    const { config, iteration, responses, teacher } = this.run;
    const schedule = scheduleAt(this.run);
    const { statistics, explainedVariance, games, phases, ...played } = await learner.iterate(
      iteration,
      schedule,
      this.steps / config.steps,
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
    const { imitation, ...measures } = statistics;
    const terms = { ...(teacher && { imitation }), ...played.terms };
    return {
      learning: {
        ...measures,
        ...(Object.keys(terms).length > 0 && { terms }),
        explainedVariance,
        learningRate: schedule.learningRate,
        games,
      },
      phases,
    };
  }

  private async trainResponse(response: Trainer): ReturnType<Trainer['iterate']> {
    const { config, steps, iteration, responses } = this.run;
    const before = response.steps;
    const { learning, phases } = await response.iterate();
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
