import { unescape } from 'node:querystring';
import { type Action, actionOf, ACTIONS } from '../../env/action.js';
import { type Agent, AgentError, readAnswer } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { botSeed, needsWaiting, OutsideAgent, type OutsideOptions } from './outside.js';
import { fieldOf, RemoteClient, type Reply } from './remote-client.js';

const MAX_POSITIONS = 1000;
/** Requests at a time to a server with no batch route. Python's `http.server` queues only five. */
const SINGLE_REQUESTS = 4;
/** How a server says that a batch is more than it takes at once. */
const TOO_MUCH = [413, 422];

/** A server that answers `POST /v1/act`, and perhaps `/v1/act/batch`. */
export class RemoteAgent extends OutsideAgent implements Agent {
  private readonly client: RemoteClient;
  /** The fields that every request has. */
  private readonly settings: { agent?: string; temperature?: number };
  private readonly timeout: number;
  private hasBatchRoute?: boolean;
  /** Grows while replies are quick, so that a slow bot is not timed out by a large batch. */
  private batchSize = 1;
  private largestBatch = MAX_POSITIONS;

  constructor(name: string, url: string, { timeout, seed, temperature }: OutsideOptions) {
    super(name, seed);
    this.client = new RemoteClient(url, timeout);
    const agent = unescape(this.client.url.hash.slice(1));
    this.settings = { agent: agent || undefined, temperature: temperature || undefined };
    this.timeout = timeout;
  }

  act(): never {
    throw needsWaiting();
  }

  /** A request has one seed, so the positions count on from the first one's, however they are split into requests. */
  protected async ask(positions: readonly Position[], seeds: readonly number[]): Promise<Action[]> {
    // Hashed again, since that game's next seed is this one plus 1.
    const seed = botSeed(seeds[0]);
    const actions: Action[] = [];
    while (actions.length < positions.length) {
      const from = actions.length;
      const answers =
        this.hasBatchRoute === false
          ? this.askSingly(positions.slice(from, from + SINGLE_REQUESTS), seed + from)
          : this.askBatch(positions.slice(from, from + this.batchSize), seed + from);
      actions.push(...(await answers));
    }
    return actions;
  }

  close(): Promise<void> {
    return Promise.resolve(this.client.close());
  }

  private askSingly(positions: readonly Position[], seed: number): Promise<Action[]> {
    return Promise.all(
      positions.map(async (position, index) => {
        const reply = await this.client.post('/v1/act', { position, ...this.settings, seed: seed + index });
        if ('problem' in reply) throw new AgentError(this.name, reply.problem, position);
        return this.readDecision(reply.body, position);
      }),
    );
  }

  /** Gives no actions if it has learnt that they must be asked for in another way. */
  private async askBatch(positions: readonly Position[], seed: number): Promise<Action[]> {
    const start = performance.now();
    const reply = await this.postBatch(positions, seed);
    if ('body' in reply) {
      this.hasBatchRoute = true;
      const quick = performance.now() - start < (1000 * this.timeout) / 10;
      if (quick) this.batchSize = Math.min(Math.max(this.batchSize, 2 * positions.length), this.largestBatch);
      return positions.map((position, index) =>
        this.readDecision((reply.body as unknown[])[index], position),
      );
    }
    if (!this.hasBatchRoute && !reply.late) {
      // Small servers meet an unknown route in all sorts of ways. A real fault will show on the other route too.
      this.hasBatchRoute = false;
    } else if (positions.length > 1 && TOO_MUCH.includes(reply.status ?? 0)) {
      this.batchSize = this.largestBatch = positions.length >> 1;
    } else {
      throw await this.blame(positions, seed, reply);
    }
    return [];
  }

  /** The body is the list of decisions. */
  private async postBatch(positions: readonly Position[], seed: number): Promise<Reply> {
    const reply = await this.client.post('/v1/act/batch', { positions, ...this.settings, seed });
    if ('problem' in reply) return reply;
    const decisions = fieldOf(reply.body, 'decisions');
    if (Array.isArray(decisions) && decisions.length === positions.length) return { body: decisions };
    const held = Array.isArray(decisions) ? decisions.length : 'no list of';
    return { problem: `answered ${held} decisions, expected ${positions.length}` };
  }

  /** Halves a failed batch for as long as a half fails too, to show the position that is the cause. */
  private async blame(
    positions: readonly Position[],
    seed: number,
    { problem, late }: Exclude<Reply, { body: unknown }>,
  ): Promise<AgentError> {
    if (positions.length === 1) return new AgentError(this.name, problem, positions[0]);
    const middle = Math.ceil(positions.length / 2);
    for (const from of late ? [] : [0, middle]) {
      const half = positions.slice(from, from + middle);
      const reply = await this.postBatch(half, seed + from);
      if ('problem' in reply && !reply.late) return this.blame(half, seed + from, reply);
    }
    return new AgentError(
      this.name,
      `${problem} (on a batch of ${positions.length}; the first follows)`,
      positions[0],
    );
  }

  private readDecision(decision: unknown, position: Position): Action {
    const action = fieldOf(decision, 'action');
    const isText = typeof action === 'string' && !ACTIONS.some((known) => known === action);
    if (action === undefined) throw new AgentError(this.name, 'answered with no "action" field', position);
    return actionOf(readAnswer(this.name, isText ? this.client.printable(action) : action, position));
  }
}
