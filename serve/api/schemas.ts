import * as z from 'zod';
import { OBJECTIVES } from '../../agents/solver/solver.js';
import { decisionSchema } from '../../env/agent.js';
import { positionSchema } from '../../env/position.js';
import { seedSchema } from '../../env/random.js';
import { type ReadPosition, readPosition } from '../../env/read-position.js';
import { MAX_PLAYERS, playersSchema, rulesChoiceSchema } from '../../env/rules.js';
import { isRecord } from '../../input/normalize.js';
import { checkSize, validate } from '../../input/validate.js';
import { MAX_BODY_BYTES } from '../http/formats.js';
import { Problem, withProblemCode } from '../http/problem.js';

/** What one request may ask for. `GET /v1/agents` states these to clients. */
export const LIMITS = {
  bodyBytes: MAX_BODY_BYTES,
  positions: 1000,
  /** Summed over the positions of a request. */
  playouts: 300_000,
} as const;

const agent = z
  .string()
  .optional()
  .describe(
    'A name from GET /v1/agents, which also gives the default; or threshold:N, mcts:N or MODEL[+anyrules][+search[:N]]. Never a path, a command or a URL.',
  );

const playFields = {
  agent,
  temperature: z
    .number()
    .min(0)
    .default(0)
    .describe("0 plays the likeliest move, 1 follows the agent's probabilities, and more is wilder."),
  seed: seedSchema
    .optional()
    .describe('Any 64-bit integer. It makes the reply repeatable. Item i of a batch uses seed + i.'),
};

export const actRequestSchema = z.strictObject({ position: positionSchema, ...playFields });
/** The body of `POST /v1/act`, whose reply is a `Decision`. */
export type ActRequest = z.input<typeof actRequestSchema>;

export const batchRequestSchema = z.strictObject({
  positions: z.array(positionSchema).max(LIMITS.positions),
  ...playFields,
});
/** The body of `POST /v1/act/batch`. */
export type BatchRequest = z.input<typeof batchRequestSchema>;

export const analyzeRequestSchema = z.strictObject({
  position: positionSchema,
  agent,
  opponents: z
    .array(z.string().nullable())
    .max(MAX_PLAYERS - 1)
    .optional()
    .describe(
      'Who the others are, in the order of play after the mover: a name as for `agent`, or null for one who is unknown. Default: all unknown.',
    ),
  names: z
    .array(z.string())
    .max(MAX_PLAYERS)
    .optional()
    .describe('What the reason calls each seat. Default: "you" for the mover, and "seat 1" and so on.'),
  exact: z
    .boolean()
    .default(false)
    .describe(
      'Solve the position or refuse it; it takes no `opponents`. Otherwise it is solved only when that is quick.',
    ),
  objective: z
    .enum(OBJECTIVES)
    .default('win')
    .describe('What each player is after: the win, or the lowest score.'),
});
/** The body of `POST /v1/analyze`, whose reply is an `Analysis`. */
export type AnalyzeRequest = z.input<typeof analyzeRequestSchema>;

export const batchReplySchema = z.object({
  decisions: z.array(decisionSchema).describe('In the order of the positions.'),
});
/** The reply to `POST /v1/act/batch`. */
export type BatchReply = z.output<typeof batchReplySchema>;

const agentSummarySchema = z.object({
  name: z.string(),
  description: z.string().describe('One line on how it plays, for a menu of opponents.'),
  kind: z.enum(['model', 'search', 'bot']),
  winShares: z.boolean().describe('Whether its decisions carry win shares.'),
  playouts: z.int().optional().describe('What a searching agent spends on a position.'),
  checksum: z.string().optional().describe("Identifies a model's weights."),
  players: z.array(playersSchema).optional().describe('The table sizes that it plays. Default: all.'),
  rules: z.array(rulesChoiceSchema).optional().describe('The variants that it plays. Default: all.'),
  houseRules: z
    .boolean()
    .optional()
    .describe('Whether it also plays any other chips and removals on the cards of `rules`.'),
});
/** An agent as `GET /v1/agents` lists it. */
export type AgentSummary = z.output<typeof agentSummarySchema>;

export const agentsReplySchema = z.object({
  default: z.string().describe('The agent that answers a request which names none.'),
  agents: z.array(agentSummarySchema),
  limits: z
    .object({ bodyBytes: z.int(), positions: z.int(), playouts: z.int() })
    .describe('The most that one request may ask for.'),
});
/** The reply to `GET /v1/agents`. */
export type AgentsReply = z.output<typeof agentsReplySchema>;

export const healthReplySchema = z.object({ status: z.literal('ok') });
/** The reply to `GET /healthz`. */
export type HealthReply = z.output<typeof healthReplySchema>;

// `readPosition` checks each position's shape, and once is enough.
const unread = z.custom<unknown>((value) => value !== undefined, 'expected a position');
const actSchema = actRequestSchema.extend({ position: unread });
const batchSchema = batchRequestSchema.extend({ positions: z.array(unread) });
const analyzeSchema = analyzeRequestSchema.extend({ position: unread });

/** Room for the longest game and ten before it. More is refused unread, since zod would list its every fault. */
const SIZE = { values: 4000 };

export function readSentPosition(position: unknown, label: string): ReadPosition {
  return withProblemCode('invalid_position', () => {
    checkSize(position, label, SIZE);
    return readPosition(position, label);
  });
}

function readFields<Schema extends z.ZodType>(
  schema: Schema,
  body: unknown,
  wrapper: string,
): z.output<Schema> {
  if (isRecord(body) && 'hands' in body) {
    throw new Problem('invalid_request', `the body is a bare position, expected ${wrapper}`);
  }
  return withProblemCode('invalid_request', () => {
    if (isRecord(body)) checkSize([body.opponents, body.names], 'the body', SIZE);
    return validate(schema, body, 'body');
  });
}

export function readActRequest(body: unknown): z.output<typeof actSchema> {
  return readFields(actSchema, body, '{ "position": … }');
}

export function readBatchRequest(body: unknown): z.output<typeof batchSchema> {
  const positions = isRecord(body) && body.positions;
  if (Array.isArray(positions) && positions.length > LIMITS.positions) {
    throw new Problem(
      'batch_too_large',
      `the batch has ${positions.length} positions, expected at most ${LIMITS.positions}`,
    );
  }
  return readFields(batchSchema, body, '{ "positions": [ … ] }');
}

export function readAnalyzeRequest(body: unknown): z.output<typeof analyzeSchema> {
  return readFields(analyzeSchema, body, '{ "position": … }');
}
