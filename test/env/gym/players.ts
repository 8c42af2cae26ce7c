import type { Agent, NoThanksEnv, ObservationName } from '../../../env/index.js';

export const taker: Agent = { name: 'taker', act: () => 'take' };
export const passer: Agent = { name: 'passer', act: () => 'pass' };

/** Takes a fifth of the time, so that games last and chips run out. */
export const cautious: Agent = {
  name: 'cautious',
  act: (_, random) => (random!.next() < 0.2 ? 'take' : 'pass'),
};

/** One card, the 10, and two chips each. */
export const ONE_CARD = { minCard: 10, maxCard: 10, removed: 0, chips: 2 };

/** Every step to the end of the game: three passes, a take, and so on. */
export function finish<Name extends ObservationName>(env: NoThanksEnv<Name>) {
  const steps = [env.step(0)];
  while (!steps.at(-1)!.terminated) steps.push(env.step(+(steps.length % 4 === 3)));
  return steps;
}
