import * as z from 'zod';
import { startAgent } from '../../agents/external/load.js';
import { MAX_PLAYERS } from '../../env/rules.js';
import { InputError, isError, messageOf } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { unpack } from '../../io/msgpack.js';
import { isModuleFile } from '../../io/user-module.js';
import { loadEncoder } from '../../models/files/load.js';
import { openEnv, type WireEnv } from './environments.js';
import { Framer, readFrames } from './frames.js';
import {
  type Conversation,
  encodePositions,
  evaluatePolicy,
  readDecisions,
  receiveModel,
  sendModel,
} from './tools.js';

const PROTOCOL = 1;

/** Whatever takes these checks them. */
const options = z.looseObject({}).default({});
const unchecked = z.unknown().optional();

const COMMANDS = [
  z.strictObject({
    command: z.literal('make'),
    protocol: z.literal(PROTOCOL, `expected ${PROTOCOL}: the client and nothanks-rl differ in version`),
    options: z.looseObject({ opponents: z.array(z.string()).max(MAX_PLAYERS).optional() }).default({}),
  }),
  z.strictObject({ command: z.literal('reset'), seed: unchecked, position: unchecked, mask: unchecked }),
  z.strictObject({ command: z.literal('step'), action: z.unknown() }),
  z.strictObject({ command: z.literal('observe'), seat: z.unknown() }),
  z.strictObject({ command: z.literal('render') }),
  z.strictObject({ command: z.literal('save') }),
  z.strictObject({ command: z.literal('restore'), state: z.unknown() }),
  z.strictObject({ command: z.literal('loadEncoder'), path: z.string() }),
  z.strictObject({ command: z.literal('encode'), positions: z.array(z.unknown()).min(1), options }),
  z.strictObject({ command: z.literal('evaluate'), options }),
  z.strictObject({ command: z.literal('readRecords'), path: z.string(), options }),
  z.strictObject({ command: z.literal('continue'), action: unchecked }),
  z.strictObject({ command: z.literal('loadModel'), name: z.string() }),
  z.strictObject({ command: z.literal('saveModel'), folder: z.string(), options }),
] as const;

const requestSchema = z.discriminatedUnion(
  'command',
  COMMANDS,
  `expected a command: ${COMMANDS.map(({ shape }) => shape.command.value).join(', ')}`,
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

/** A client names its own encoder by its file. */
async function withEncoder(given: Record<string, unknown>): Promise<Record<string, unknown>> {
  const { observation } = given;
  if (typeof observation !== 'string' || !isModuleFile(observation)) return given;
  return { ...given, observation: await loadEncoder(observation) };
}

/** One client's environment, and the evaluation or the records that it is going through. */
class Client {
  private env?: WireEnv;
  private conversation?: Conversation;

  async answer(request: Request): Promise<object> {
    const { command } = request;
    switch (command) {
      case 'make': {
        const names = request.options.opponents;
        const own = await withEncoder(request.options);
        const opponents = names && {
          opponents: await Promise.all(names.map((name) => startAgent(name, { ask: 'sync' }))),
        };
        this.env = openEnv({ ...own, ...opponents });
        return { protocol: PROTOCOL, observationSpace: this.env.observationSpace };
      }
      case 'reset': {
        const { seed, position, mask } = request;
        const given = Object.entries({ seed, position, mask }).filter(
          ([, value]) => (value ?? null) !== null,
        );
        return this.made(command).reset(Object.fromEntries(given));
      }
      case 'step':
        return this.made(command).step(request.action);
      case 'observe': {
        const view = this.made(command).observe?.(request.seat);
        if (view) return view;
        throw new InputError('cannot observe: the environment was not made with multiAgent');
      }
      case 'render':
        return { text: this.made(command).render() };
      case 'save':
        return { state: this.made(command).save() };
      case 'restore':
        return this.made(command).restore(request.state);
      case 'loadEncoder':
        return { name: (await loadEncoder(request.path)).name };
      case 'encode':
        return encodePositions(request.positions, await withEncoder(request.options));
      case 'evaluate':
        this.conversation = evaluatePolicy(await withEncoder(request.options));
        return this.continue();
      case 'readRecords':
        this.conversation = readDecisions(request.path, await withEncoder(request.options));
        return this.continue();
      case 'continue':
        return this.continue(request.action);
      case 'loadModel':
        return sendModel(request.name);
      case 'saveModel':
        return receiveModel(request.folder, await withEncoder(request.options));
    }
  }

  private made(command: string): WireEnv {
    if (this.env) return this.env;
    throw new InputError(`cannot ${command}: there is no environment, so send "make" first`);
  }

  private async continue(action?: unknown): Promise<object> {
    const next = await this.conversation?.next(action);
    if (!next?.value) throw new InputError('cannot continue: send "evaluate" or "readRecords" first');
    return { ...next.value, done: next.done };
  }
}

/**
 * Answers each request of `input` with one reply, until the input ends. A request that fails gets an error as its
 * reply, and the stream goes on. Each reply must be sent before the next is asked for, which overwrites it.
 */
export async function* answerRequests(input: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const framer = new Framer();
  const client = new Client();
  for await (const body of readFrames(input)) {
    let reply: object;
    try {
      reply = await client.answer(readRequest(body));
    } catch (error) {
      reply = { error: { name: isError(error) ? error.name : 'Error', message: messageOf(error) } };
    }
    yield framer.frame(reply);
  }
}
