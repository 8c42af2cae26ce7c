import { z } from 'zod';
import { Episode, type EpisodeState, type Matchmaker } from '../episode.js';
import { InputError } from '../errors.js';
import { describeRules, type Rules } from '../rules.js';

/** The fields that every saved environment starts with. */
export const stateHeaderSchema = z.strictObject({ version: z.literal(1), table: z.string() });
export type StateHeader = z.output<typeof stateHeaderSchema>;

/** `table` names all that a deal depends on beside its generator. */
export function stateHeader(rules: Rules, firstPlayer: number | undefined): StateHeader {
  const first = firstPlayer === undefined ? 'any seat' : `seat ${firstPlayer}`;
  return { version: 1, table: `${rules.players} players, ${describeRules(rules)} rules, ${first} first` };
}

export function checkSameTable(saved: StateHeader, own: StateHeader): void {
  if (saved.table === own.table) return;
  throw new InputError(
    `state.table is ${JSON.stringify(saved.table)}, expected ${JSON.stringify(own.table)}`,
  );
}

/** A new episode at `state`, so that a bad state leaves the environment's own untouched. */
export function restoredEpisode(matchmaker: Matchmaker, state: EpisodeState): Episode {
  const episode = new Episode(matchmaker);
  episode.restore(state);
  const { table } = episode.game;
  if (table.over || (!table.forced && episode.matchup.seats[table.player] === null)) return episode;
  throw new InputError(`the state's moves stop at seat ${table.player}, where the caller has no choice`);
}
