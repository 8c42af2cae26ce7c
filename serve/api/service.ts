import type { ServerResponse } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Analysis, checkAnalysisBudget } from '../../agents/advice/analysis.js';
import { buildAgent, type BuiltInSpec, builtInSpec } from '../../agents/spec.js';
import { type Agent, type Decision, decisionsOf, PolicyAgent } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { freshSeed, Random } from '../../env/random.js';
import type { ReadPosition } from '../../env/read-position.js';
import { CHECKSUM_HEADER } from '../http/formats.js';
import type { ServerMetrics } from '../http/monitoring.js';
import { Problem, withProblemCode } from '../http/problem.js';
import { asCoach, askBot, shownToBot } from './bots.js';
import type { SearchPool } from './pool.js';
import type { AgentRegistry, LocalAgent, ServedAgent } from './registry.js';
import { LIMITS, readActRequest, readAnalyzeRequest, readBatchRequest, readSentPosition } from './schemas.js';
import { type ResultOf, runTask, type Task } from './worker.js';

/** A batch lets other requests in after this many positions, which take about two milliseconds. */
const SLICE = 64;

interface MoveOptions {
  agent?: string;
  temperature: number;
  seed?: number;
}

function checkPlayouts({ policy }: ServedAgent, positions: number): void {
  const playouts = policy?.playouts ?? 0;
  if (playouts * positions <= LIMITS.playouts) return;
  throw new Problem(
    'over_budget',
    `the request asks for ${playouts * positions} playouts (${positions} × ${playouts}), expected at most ${LIMITS.playouts}: send fewer positions or ask for fewer playouts`,
  );
}

function readPlayable({ policy }: ServedAgent, position: unknown, label: string): ReadPosition {
  const read = readSentPosition(position, label);
  withProblemCode('unsupported_table', () => policy?.checkRules(read.table.rules), `${label}: `);
  return read;
}

/** A user's bot may be slow or keep state, so an analysis does not play it out, and treats it as unknown. */
function builtInOnly({ agent, policy, spec }: ServedAgent): { agent: Agent; spec: BuiltInSpec } | null {
  return policy && spec ? { agent, spec } : null;
}

/** Turns the bodies of the POST routes into their replies. */
export class AgentService {
  /** For requests that give no seed. Asking the system for each would cost more than the move. */
  private readonly seeds = new Random(freshSeed());

  constructor(
    readonly registry: AgentRegistry,
    private readonly pool: SearchPool,
    private readonly metrics: ServerMetrics,
  ) {}

  async act(body: unknown, response: ServerResponse): Promise<Decision> {
    const asked = readActRequest(body);
    const [decision] = await this.play([asked.position], asked, () => 'position', response);
    return decision;
  }

  async batch(body: unknown, response: ServerResponse): Promise<{ decisions: Decision[] }> {
    const asked = readBatchRequest(body);
    return { decisions: await this.play(asked.positions, asked, (index) => `positions[${index}]`, response) };
  }

  async analyze(body: unknown, response: ServerResponse): Promise<Analysis> {
    const { position, agent, opponents: others, ...options } = readAnalyzeRequest(body);
    const served = this.choose(agent, response);
    const { table } = readSentPosition(position, 'position');
    checkPlayouts(served, 1);
    const known = others?.map((name) => (name === null ? null : builtInOnly(this.registry.find(name))));
    const { players } = table;
    const isConsistent =
      (others?.length ?? players - 1) === players - 1 &&
      (options.names?.length ?? players) === players &&
      !(options.exact && known?.some(Boolean));
    const beyondReach = options.exact ? 'over_budget' : 'unsupported_table';
    withProblemCode(isConsistent ? beyondReach : 'invalid_request', () =>
      checkAnalysisBudget(table, {
        ...options,
        // A user's bot plays any rules, as this one does.
        agent: served.policy ? served.agent : buildAgent(builtInSpec('advice')),
        opponents: known?.map((one) => one && one.agent),
      }),
    );
    // The solver needs no agent, and one that was given as an object would keep it on the main thread.
    const analyst = options.exact ? this.registry.find('advice') : served;
    const opponents = known?.map((one) => one && one.spec);
    const task = { kind: 'analyze', position, options, opponents } as const;
    if (analyst.policy) return this.think(analyst, task, response);
    return this.pool.run(asCoach(analyst, table, response), task, response);
  }

  /** An agent that was given as an object cannot leave this thread. */
  private async think<Given extends Task>(
    { agent, spec }: LocalAgent,
    task: Given,
    response: ServerResponse,
  ): Promise<ResultOf<Given>> {
    return spec ? this.pool.run(spec, task, response) : (runTask(agent, task) as ResultOf<Given>);
  }

  private choose(name: string | undefined, response: ServerResponse): ServedAgent {
    const served = this.registry.find(name);
    if (served.policy?.checksum) response.setHeader(CHECKSUM_HEADER, served.policy.checksum);
    return served;
  }

  private async play(
    positions: readonly unknown[],
    { agent, temperature, seed = this.seeds.below(2 ** 31) }: MoveOptions,
    labelOf: (index: number) => string,
    response: ServerResponse,
  ): Promise<Decision[]> {
    const served = this.choose(agent, response);
    checkPlayouts(served, positions.length);
    const policy = served.agent instanceof PolicyAgent ? served.policy : undefined;
    const slices: Position[][] = [];
    let decisions: Decision[] = [];
    for (let from = 0; from < positions.length; from += SLICE) {
      if (from > 0) await nextTurn();
      // Also for a search or a bot, so that a bad position is refused before it takes a place in a queue.
      const slice = positions
        .slice(from, from + SLICE)
        .map((position, index) => readPlayable(served, position, labelOf(from + index)));
      if (!policy) slices.push(slice.map((read, index) => shownToBot(read, positions[from + index])));
      else if (!policy.playouts) decisions.push(...decisionsOf(policy, slice, temperature, seed + from));
    }
    if (policy && served.policy?.playouts)
      decisions = await this.think(served, { kind: 'search', positions, temperature, seed }, response);
    for (const slice of slices)
      decisions.push(...(await askBot(served, slice, seed + decisions.length, response)));
    this.metrics.decisions.inc(decisions.length);
    return decisions;
  }
}
