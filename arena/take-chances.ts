// How often an agent takes in each position, for exact results. One answer does not show that, so every question is
// put twice, under different seeds.
import { type RemoteDecision, RemoteAgent } from '../agents/external/remote.js';
import type { TakeChances } from '../agents/solver/best-response.js';
import { actionOf } from '../env/action.js';
import type { AsyncAgent, Policy } from '../env/agent.js';
import { type Position, positionOf } from '../env/position.js';
import { Random } from '../env/random.js';
import type { Table } from '../env/table.js';
import { InputError, quote } from '../input/errors.js';
import { askBatch } from './deal-range.js';

/** Probabilities that lie closer differ by rounding alone. */
const ROUNDING = 1e-6;

function varies(name: string, position: Position): InputError {
  return new InputError(
    `agent ${quote(name)} answers differently when it is asked again, and gives no probabilities that account for it, so its best response cannot be worked out exactly: make it deterministic, or leave out --exact\nposition: ${JSON.stringify(position)}`,
  );
}

/** As in the arena, a policy plays its likelier move, and tosses a coin at even odds. */
export function policyChances(name: string, policy: Policy, seed: number): TakeChances {
  const random = new Random(seed, 'agent');
  const ask = (table: Table): number => (1 + Math.sign(policy.takeChance(table, random) - 0.5)) / 2;
  return {
    at(table) {
      const chance = ask(table);
      if (chance !== ask(table)) throw varies(name, positionOf(table));
      return chance;
    },
  };
}

/** Of a bot that answers in its own time, of which there are two copies since a program has one seed for good. */
export class BotChances {
  /** Whether it has been seen to draw its moves from its probabilities. Chances from before that are wrong. */
  samples = false;
  private readonly seeds: Random;

  constructor(
    private readonly copies: readonly AsyncAgent[],
    seed: number,
  ) {
    this.seeds = new Random(seed, 'agent');
  }

  async of(positions: Position[]): Promise<number[]> {
    if (positions.length === 0) return [];
    const first = await this.ask(this.copies[0], positions);
    const second = await this.ask(this.copies[1], positions);
    return first.map(({ action, take = NaN }, at) => {
      const isSteady = Math.abs(take - (second[at].take ?? NaN)) < ROUNDING;
      if (isSteady && take === 0.5) return take;
      if (action !== second[at].action) {
        if (!isSteady || take === 0 || take === 1) throw varies(this.copies[0].name, positions[at]);
        this.samples = true;
      }
      return isSteady && this.samples ? take : Number(action === 'take');
    });
  }

  private async ask(bot: AsyncAgent, positions: Position[]): Promise<RemoteDecision[]> {
    const seeds = positions.map(() => this.seeds.below(2 ** 30));
    if (bot instanceof RemoteAgent) return bot.decide(positions, seeds);
    return (await askBatch(bot, positions, seeds)).map((take) => ({ action: actionOf(take) }));
  }
}
