import { z } from 'zod';
import { InputError, messageOf } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { unpack } from '../../io/msgpack.js';
import type { Agent } from '../agent.js';
import { MAX_PLAYERS } from '../rules.js';
import { Framer, readFrames } from './frames.js';
import { openEnv, type WireEnv } from './wire-env.js';

const PROTOCOL = 1;

const requestSchema = z.discriminatedUnion(
  'command',
  [
    z.strictObject({
      command: z.literal('make'),
      protocol: z.literal(PROTOCOL, `expected ${PROTOCOL}: the client and nothanks-rl differ in version`),
      options: z.looseObject({ opponents: z.array(z.string()).max(MAX_PLAYERS).optional() }).default({}),
    }),
    z.strictObject({ command: z.literal('reset'), seed: z.unknown().optional() }),
    z.strictObject({ command: z.literal('step'), action: z.unknown() }),
    z.strictObject({ command: z.literal('restore'), state: z.unknown() }),
    z.strictObject({ command: z.enum(['render', 'save']) }),
  ],
  'expected a command: make, reset, step, render, save or restore',
);
type Request = z.output<typeof requestSchema>;

function readRequest(body: Uint8Array): Request {
  let request: unknown;
  try {
    request = unpack(body);
  } catch (error) {
    throw new InputError(`the request is not MessagePack: ${messageOf(error)}`);
  }
  return validate(requestSchema, request, 'request');
}

function perform(env: WireEnv | undefined, request: Exclude<Request, { command: 'make' }>): object {
  if (!env) throw new InputError(`cannot ${request.command}: there is no environment, so send "make" first`);
  switch (request.command) {
    case 'reset':
      return env.reset(request.seed ?? undefined);
    case 'step':
      return env.step(request.action);
    case 'restore':
      return env.restore(request.state);
    case 'render':
      return { text: env.render() };
    case 'save':
      return { state: env.save() };
  }
}

/**
 * Answers each request of `input` with one reply, until the input ends. A request that fails gets an error as its
 * reply, and the stream goes on. Each reply must be sent before the next is asked for, which overwrites it.
 */
export async function* answerRequests(
  input: AsyncIterable<Uint8Array>,
  loadAgent: (name: string) => Promise<Agent>,
): AsyncGenerator<Uint8Array> {
  const framer = new Framer();
  let env: WireEnv | undefined;
  for await (const body of readFrames(input)) {
    let reply: object;
    try {
      const request = readRequest(body);
      if (request.command === 'make') {
        const { options } = request;
        const opponents =
          options.opponents && (await Promise.all(options.opponents.map((name) => loadAgent(name))));
        env = openEnv({ ...options, opponents });
        reply = { protocol: PROTOCOL, ...env.description };
      } else {
        reply = perform(env, request);
      }
    } catch (error) {
      reply = { error: { name: error instanceof Error ? error.name : 'Error', message: messageOf(error) } };
    }
    yield framer.frame(reply);
  }
}
