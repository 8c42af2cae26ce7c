// What every saved environment starts with: all that its future depends on, beside its games.
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import * as z from 'zod';
import { InputError } from '../../input/errors.js';
import { policyOf } from '../agent.js';
import {
  describeRules,
  playersSchema,
  resolveRules,
  type Rules,
  rulesOptionsOf,
  rulesSchema,
} from '../rules.js';
import type { EnvSettings } from './options.js';

export const stateHeaderSchema = z.strictObject({
  formatVersion: z.literal([1, 2]),
  players: playersSchema,
  rules: rulesSchema,
  firstPlayer: z.int().nullable(),
  series: z.int().min(1).optional(),
  /** Version 1 has none of these, and so any are accepted. */
  reward: z.string().optional(),
  opponents: z.array(z.string()).optional(),
  temperature: z.number().optional(),
  selfPlay: z.boolean().optional(),
});
export type StateHeader = z.output<typeof stateHeaderSchema>;

/** A function is known by its source, and a model by its weights, whatever it is called. */
export function stateHeader(rules: Rules, settings: EnvSettings): StateHeader {
  const { firstPlayer = null, series, reward, opponents = [], temperature = 0, selfPlay = false } = settings;
  const source = utf8ToBytes(String(reward).replace(/\s/g, ''));
  return {
    formatVersion: 2,
    players: rules.players,
    rules: rulesOptionsOf(rules),
    firstPlayer,
    series,
    reward: typeof reward === 'string' ? reward : `the function ${bytesToHex(sha256(source)).slice(0, 8)}`,
    opponents: opponents.map((agent) => {
      const { checksum, playouts } = policyOf(agent);
      return checksum ? `the model ${checksum}${playouts ? `+search:${playouts}` : ''}` : agent.name;
    }),
    temperature,
    selfPlay,
  };
}

function describeTable({ players, rules, firstPlayer }: StateHeader): string {
  const first = firstPlayer === null ? 'any seat' : `seat ${firstPlayer}`;
  return `${players} players, ${describeRules(resolveRules(players, rules))} rules, ${first} first`;
}

export function checkSameHeader(header: StateHeader, own: StateHeader): void {
  if (describeTable(header) !== describeTable(own))
    throw new InputError(`the state is for "${describeTable(header)}", expected "${describeTable(own)}"`);
  const saved = { ...own, series: 1, ...header };
  for (const option of ['series', 'reward', 'opponents', 'temperature', 'selfPlay'] as const) {
    const [was, is] = [JSON.stringify(saved[option]), JSON.stringify(own[option])];
    if (was !== is) throw new InputError(`the state was saved with ${option} of ${was}, expected ${is}`);
  }
}
