import * as z from 'zod';
import { InputError } from '../../input/errors.js';
import { Episode, type EpisodeState, type Matchmaker } from '../episode.js';
import {
  describeRules,
  isSameRules,
  playersSchema,
  resolveRules,
  type Rules,
  rulesOptionsOf,
  rulesSchema,
} from '../rules.js';

/** Where an environment is in its life. A step that throws halfway leaves it `failed`. */
export type Phase = 'new' | 'playing' | 'ended' | 'failed' | 'closed';

const REASONS: Record<Exclude<Phase, 'playing'>, string> = {
  new: 'no game has started, so call reset() first',
  ended: 'the game is over, so call reset() first',
  failed: 'an opponent or the reward function failed, so call reset() first',
  closed: 'the environment is closed',
};

function refusal(verb: string, phase: keyof typeof REASONS): InputError {
  return new InputError(`cannot ${verb}: ${REASONS[phase]}`);
}

export function checkOpen(phase: Phase, verb: string): void {
  if (phase === 'closed') throw refusal(verb, phase);
}

/** There must be a game to look at, finished or not. */
export function checkStarted(phase: Phase, verb: string): void {
  if (phase !== 'playing' && phase !== 'ended') throw refusal(verb, phase);
}

export function checkPlaying(phase: Phase): void {
  if (phase !== 'playing') throw refusal('step', phase);
}

/** The fields that every saved environment starts with: all that a deal depends on beside its generator. */
export const stateHeaderSchema = z.strictObject({
  formatVersion: z.literal(1),
  players: playersSchema,
  rules: rulesSchema,
  firstPlayer: z.int().nullable(),
});
export type StateHeader = z.output<typeof stateHeaderSchema>;

export function stateHeader(rules: Rules, firstPlayer: number | undefined): StateHeader {
  return {
    formatVersion: 1,
    players: rules.players,
    rules: rulesOptionsOf(rules),
    firstPlayer: firstPlayer ?? null,
  };
}

function rulesIn({ players, rules }: StateHeader): Rules {
  return resolveRules(players, rules);
}

function describeTable(header: StateHeader): string {
  const first = header.firstPlayer === null ? 'any seat' : `seat ${header.firstPlayer}`;
  return `${header.players} players, ${describeRules(rulesIn(header))} rules, ${first} first`;
}

export function checkSameTable(saved: StateHeader, own: StateHeader): void {
  if (saved.firstPlayer === own.firstPlayer && isSameRules(rulesIn(saved), rulesIn(own))) return;
  throw new InputError(`the state is for "${describeTable(saved)}", expected "${describeTable(own)}"`);
}

/** A new episode at `state`, so that a bad state leaves the environment's own untouched. */
export function restoredEpisode(matchmaker: Matchmaker, state: EpisodeState): Episode {
  const episode = new Episode(matchmaker);
  episode.restore(state);
  const { table } = episode.game;
  if (table.over || (!table.forced && episode.matchup.seats[table.player] === null)) return episode;
  throw new InputError(`the state's moves stop at seat ${table.player}, where the caller has no choice`);
}
