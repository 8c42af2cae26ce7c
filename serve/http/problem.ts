import { STATUS_CODES } from 'node:http';
import * as z from 'zod';
import { AgentError } from '../../env/agent.js';
import { isInputError } from '../../input/errors.js';

/** Every `code` that an error reply can carry, with its status. Clients rely on these: only add. */
export const PROBLEM_STATUS = {
  unreadable_body: 400,
  unauthorized: 401,
  forbidden_host: 403,
  forbidden_origin: 403,
  unknown_agent: 404,
  unknown_route: 404,
  method_not_allowed: 405,
  body_too_large: 413,
  batch_too_large: 413,
  unsupported_encoding: 415,
  invalid_request: 422,
  invalid_position: 422,
  unsupported_table: 422,
  over_budget: 422,
  agent_failed: 500,
  internal_error: 500,
  overloaded: 503,
  unavailable: 503,
} as const;
export type ProblemCode = keyof typeof PROBLEM_STATUS;

/** An error reply, as RFC 9457 lays it out. */
export const problemSchema = z.object({
  type: z.string().describe('Always about:blank: `code` tells the kinds apart.'),
  title: z.string().describe("The status's name."),
  status: z.int(),
  code: z.string().describe('The kind of problem. A code never changes, but new ones may appear.'),
  detail: z.string().describe('The cause, for a person to read.'),
});
/** The reply to any request that fails. */
export type ProblemReply = z.output<typeof problemSchema>;

/** A failure that the client is told about. Its message is the reply's `detail`. */
export class Problem extends Error {
  override readonly name = 'Problem';

  constructor(
    readonly code: ProblemCode,
    detail: string,
    options?: { cause?: unknown },
  ) {
    super(detail, options);
  }

  get details(): ProblemReply {
    const status = PROBLEM_STATUS[this.code];
    return {
      type: 'about:blank',
      title: STATUS_CODES[status] ?? 'Error',
      status,
      code: this.code,
      detail: this.message,
    };
  }
}

/** Runs `work`, and gives `code` to any mistake that it finds in the input. */
export function withProblemCode<Result>(code: ProblemCode, work: () => Result, prefix = ''): Result {
  try {
    return work();
  } catch (error) {
    throw isInputError(error) ? new Problem(code, prefix + error.message) : error;
  }
}

/** What to tell the client about `error`. The server's own faults go to the log alone, as the `cause`. */
export function problemOf(error: unknown): Problem {
  if (error instanceof Problem) return error;
  // The request has been checked before an agent runs, so input that is still at fault is the agent's own.
  return error instanceof AgentError || isInputError(error)
    ? new Problem('agent_failed', "the agent gave no legal move: see the server's log", { cause: error })
    : new Problem('internal_error', 'the server failed: see its log', { cause: error });
}
