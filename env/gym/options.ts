import * as z from 'zod';
import { InputError, quote } from '../../input/errors.js';
import { type Agent, isAgent, type Policy, policyOf } from '../agent.js';
import { ENCODER_NAMES, type EncoderChoice, encoderChoiceSchema } from '../encoders/index.js';
import type { Matchmaker } from '../episode.js';
import { checkFirstPlayer } from '../game.js';
import { positionSchema } from '../position.js';
import { seedSchema } from '../random.js';
import { playersSchema, resolveRules, type Rules, type RulesChoice, rulesChoiceSchema } from '../rules.js';
import { OBSERVATION_NAMES, type ObservationChoice, type ObservationName } from './observation.js';
import { REWARD_NAMES, type RewardFunction, type RewardName } from './reward-tracker.js';

const MAX_ENVS = 65_536;

/** The seat of the one learner. Observations are relative to the viewer, so any other would look the same. */
export const LEARNER = 0;

/** The options that every environment takes. */
export interface EnvOptions<Name extends ObservationChoice = ObservationName> {
  /** From 3 to 7. Default 3. */
  players?: number;
  /** A variant's name, or its fields. Default `standard`. */
  rules?: RulesChoice;
  /** The seat that starts every game. By default it is drawn with each deal. */
  firstPlayer?: number;
  /** Default `win`. */
  reward?: RewardName | RewardFunction;
  /** Default `planes`. */
  observation?: Name;
  /** Leaves the other seats' chips, and all that reveals them, out of observations. Default false. */
  hiddenChips?: boolean;
}

/** The options of one learner, in seat 0, against opponents. */
export interface NoThanksEnvOptions<
  Name extends ObservationChoice = ObservationName,
> extends EnvOptions<Name> {
  /** They fill the seats from 1 on, repeating if there are too few. By default each tosses a coin. */
  opponents?: readonly Agent[];
  /** At 0, the default, opponents play their likeliest move. At 1 they follow their probabilities. */
  temperature?: number;
}

/** When a batch deals a finished game again: in the step that ends it, or in the next one. */
export type AutoresetMode = 'same-step' | 'next-step';

/** The options of a batch of games. */
export interface VectorEnvOptions extends NoThanksEnvOptions<EncoderChoice> {
  /** How many games run at once, up to 65,536. */
  numEnvs: number;
  /** The caller moves for every seat but the last ones, which any `opponents` take, one each. Default false. */
  selfPlay?: boolean;
  /** Default `same-step`. */
  autoresetMode?: AutoresetMode;
  /** Every call returns the same arrays, overwritten, and allocates nothing. Default false. */
  reuseBuffers?: boolean;
}

const rewardSchema = z.custom<RewardName | RewardFunction>(
  (value) => typeof value === 'function' || REWARD_NAMES.some((name) => name === value),
  `expected ${REWARD_NAMES.map(quote).join(', ')} or a function`,
);

export const envOptionsSchema = z.strictObject({
  players: playersSchema.default(3),
  rules: rulesChoiceSchema.optional(),
  firstPlayer: z.int().min(0).optional(),
  reward: rewardSchema.default('win'),
  observation: encoderChoiceSchema(OBSERVATION_NAMES).default('planes'),
  hiddenChips: z.boolean().default(false),
}) satisfies z.ZodType<EnvOptions<ObservationChoice>>;

const agentSchema = z.custom<Agent>(
  isAgent,
  'expected an agent with a synchronous act(), such as `await loadAgent("advice")`',
);

export const singleOptionsSchema = envOptionsSchema.extend({
  opponents: z.array(agentSchema).min(1).optional(),
  temperature: z.number().min(0).default(0),
}) satisfies z.ZodType<NoThanksEnvOptions<ObservationChoice>>;

export const vectorOptionsSchema = singleOptionsSchema.extend({
  observation: encoderChoiceSchema(ENCODER_NAMES).default('planes'),
  numEnvs: z.int().min(1).max(MAX_ENVS),
  selfPlay: z.boolean().default(false),
  autoresetMode: z.enum(['same-step', 'next-step']).default('same-step'),
  reuseBuffers: z.boolean().default(false),
}) satisfies z.ZodType<VectorEnvOptions>;

export const resetOptionsSchema = z.strictObject({
  seed: seedSchema.optional(),
  position: positionSchema.optional(),
});

/**
 * A `seed`, 0 too, restarts the stream of games. Without one the stream goes on.
 * With a `position`, the game starts there, and only the cards to come are dealt.
 */
export type ResetOptions = z.input<typeof resetOptionsSchema>;

export function rulesOf({ players, rules, firstPlayer }: z.output<typeof envOptionsSchema>): Rules {
  checkFirstPlayer(firstPlayer ?? 0, players);
  return resolveRules(players, rules);
}

const COIN: Policy = { takeChance: () => 0.5 };

/** Arranges every game alike: the learner and its opponents, or in self-play the caller wherever no opponent sits. */
export function matchmakerOf(
  rules: Rules,
  options: z.output<typeof singleOptionsSchema> & { selfPlay?: boolean },
): Matchmaker {
  const { opponents, selfPlay, firstPlayer, temperature } = options;
  if (opponents && opponents.length >= rules.players) {
    throw new InputError(
      `options.opponents has ${opponents.length} agents, expected at most ${rules.players - 1} for ${rules.players} players`,
    );
  }
  const policies = opponents?.map(policyOf) ?? [COIN];
  for (const policy of policies) policy.checkRules?.(rules);
  const firstOpponent = selfPlay ? rules.players - (opponents?.length ?? 0) : LEARNER + 1;
  const seats = Array.from({ length: rules.players }, (_, seat) =>
    seat < firstOpponent ? null : policies[(seat - firstOpponent) % policies.length],
  );
  const matchup = { rules, seats, firstPlayer, temperature };
  if (!policies.some((policy) => 'forGame' in policy)) return { round: 0, draw: () => matchup };
  return {
    round: 0,
    draw: (random) => ({ ...matchup, seats: seats.map((policy) => policy?.forGame?.(random) ?? policy) }),
  };
}
