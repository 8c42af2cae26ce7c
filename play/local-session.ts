import { type Analysis, analyze, knownOpponent } from '../agents/advice/analysis.js';
import { startAgent, strongestAgent } from '../agents/external/load.js';
import { type Agent, type AsyncAgent, PolicyAgent } from '../env/agent.js';
import type { Position } from '../env/position.js';
import { freshSeed, Random } from '../env/random.js';
import { MAX_PLAYERS, MIN_PLAYERS, playersSchema, type Rules, type RulesChoice } from '../env/rules.js';
import { InputError } from '../input/errors.js';
import { withoutQuery } from '../io/secrets.js';
import { validate } from '../input/validate.js';
import { withoutPrefix } from '../models/sources.js';
import { type Move, Session } from './session.js';

export interface LocalOptions {
  /** They fill the other seats in order, repeating if there are too few. */
  readonly opponents: readonly string[];
  /** By default, as many as the opponents need. */
  readonly players?: number;
  readonly rules: RulesChoice;
  readonly seed?: number;
  /** The games to play for the lowest total. */
  readonly series?: number;
  /** The agent behind hints. */
  readonly coach?: string;
}

function fillSeats({ opponents, players }: LocalOptions): string[] {
  const most = validate(playersSchema, players ?? MAX_PLAYERS, 'players');
  if (opponents.length >= most) {
    throw new InputError(
      `${opponents.length} opponents are named, but ${most} players leave room for ${most - 1}`,
    );
  }
  const length = (players ?? Math.max(MIN_PLAYERS, opponents.length + 1)) - 1;
  return Array.from({ length }, (_, index) => opponents[index % opponents.length]);
}

function shownName(name: string): string {
  return withoutQuery(withoutPrefix(name));
}

function checkPlays(agent: Agent | AsyncAgent, rules: Rules): void {
  if (agent instanceof PolicyAgent) agent.policy.checkRules(rules);
}

export async function loadCoach(name: string | undefined, rules: Rules): Promise<Agent> {
  if (name === undefined) return strongestAgent(rules);
  const coach = await startAgent(name, { ask: 'sync' });
  checkPlays(coach, rules);
  return coach;
}

/** A session that needs no server: it loads its opponents and its coach itself. */
export class LocalSession extends Session {
  private readonly loaded = new Map<string, Agent | AsyncAgent>();
  private coach!: Agent;

  /** Every agent is loaded and checked here, so that a bad name is refused before the first card. */
  static async open(options: LocalOptions): Promise<LocalSession> {
    const { rules, seed = freshSeed(), series } = options;
    const session = new LocalSession({
      opponents: fillSeats(options).map(shownName),
      rules,
      seed,
      series,
    });
    try {
      for (const name of new Set(options.opponents)) {
        const agent = await startAgent(name, { ask: 'async', seed: session.moveSeed });
        session.loaded.set(shownName(name), agent);
        checkPlays(agent, session.game.table.rules);
      }
      session.coach = await loadCoach(options.coach, session.game.table.rules);
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** Makes the move of the opponent whose turn it is. */
  async playOpponent(): Promise<Move> {
    const agent = this.loaded.get(this.agent);
    if (!agent) throw new Error('no opponent is to move');
    if (this.game.table.forced) return this.play('take');
    const position = this.game.position();
    if ('actBatch' in agent) return this.play((await agent.actBatch([position]))[0]);
    // The server draws from this stream too, so a seed gives the same game here as on the page.
    return this.play(agent.act(position, new Random(this.moveSeed, 'agent')));
  }

  analyze(position: Position): Analysis {
    const opponents = this.setup.opponents.map((name) =>
      knownOpponent(this.loaded.get(name), this.table.rules),
    );
    return analyze(position, { agent: this.coach, opponents, names: this.names });
  }

  /** Frees the threads and connections of outside bots. */
  async close(): Promise<void> {
    for (const agent of [...this.loaded.values(), this.coach]) await agent?.close?.();
  }
}
