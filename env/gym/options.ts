import * as z from 'zod';
import { InputError, quote } from '../../input/errors.js';
import { type Agent, isAgent, type Policy, policyOf, Rule } from '../agent.js';
import { ENCODER_NAMES, type EncoderChoice, encoderChoiceSchema } from '../encoders/index.js';
import type { Matchmaker } from '../episode.js';
import { checkFirstPlayer } from '../game.js';
import { positionSchema, seriesSchema } from '../position.js';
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
  /** How many games, up to 10, the same opponents play in a row. Positions then hold the `earlier` ones. Default 1. */
  series?: number;
  /** The seat that starts each series, after which the start moves round. By default it is drawn. */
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
  series: seriesSchema.default(1),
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
 * With a `position`, a series starts there, and only the cards to come are dealt.
 */
export type ResetOptions = z.input<typeof resetOptionsSchema>;

/** The options of any of the three environments, once they are checked. */
export type EnvSettings = z.output<typeof envOptionsSchema> &
  Partial<Pick<VectorEnvOptions, 'opponents' | 'temperature' | 'selfPlay'>>;

export function rulesOf({ players, rules, firstPlayer }: EnvSettings): Rules {
  checkFirstPlayer(firstPlayer ?? 0, players);
  return resolveRules(players, rules);
}

const COIN: Policy = new Rule(() => 0.5);

/** Arranges every series alike: the learner and its opponents, or in self-play the caller wherever no opponent sits. */
export function matchmakerOf(settings: EnvSettings): Matchmaker {
  const { opponents, selfPlay, series, firstPlayer, temperature = 0 } = settings;
  const rules = rulesOf(settings);
  if (opponents && opponents.length >= rules.players) {
    throw new InputError(
      `options.opponents has ${opponents.length} agents, expected at most ${rules.players - 1} for ${rules.players} players`,
    );
  }
  const policies = opponents?.map(policyOf) ?? [COIN];
  for (const policy of policies) policy.checkRules(rules);
  const firstOpponent = selfPlay ? rules.players - (opponents?.length ?? 0) : LEARNER + 1;
  const seats = Array.from({ length: rules.players }, (_, seat) =>
    seat < firstOpponent ? null : policies[(seat - firstOpponent) % policies.length],
  );
  const matchup = { rules, seats, games: series, firstPlayer, temperature };
  return { round: 0, draw: () => matchup, ended() {} };
}
