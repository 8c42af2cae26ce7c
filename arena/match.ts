import { botSeed } from '../agents/external/outside.js';
import { type Agent, askAgent, type Policy, PolicyAgent, Rule, shownPosition } from '../env/agent.js';
import type { Position } from '../env/position.js';
import { Random } from '../env/random.js';
import type { Rules } from '../env/rules.js';
import { Series } from '../env/series.js';
import { boundedInterval, type Interval } from './statistics.js';

/** One agent against its opponents, as plain data. Agents are given by their place in the list of entrants. */
export interface Match {
  readonly rules: Rules;
  readonly seed: number;
  /** The agent whose results count. */
  readonly agent: number;
  /** One for all the other seats, or one for each, in the order of play after the agent. */
  readonly opponents: readonly number[];
  /** Each deal draws its seats from `opponents` instead, and draws the same ones whoever the agent is. */
  readonly drawn?: boolean;
  /** The agent holds every seat but one, instead of one. */
  readonly outnumber?: boolean;
  /** The agent is not shown the history. Its opponents are. */
  readonly noHistory?: boolean;
  readonly hiddenChips: boolean;
  readonly temperature: number;
}

/** What the agent got from consecutive deals. */
export interface Tally {
  /** By deal: its win share for each seat that it held. */
  readonly shares: Float64Array;
  /** The sum of its scores. They are whole numbers, so the order of adding cannot change it. */
  scoreSum: number;
}

export interface Share {
  /** From 0 to 1. A tie shares the win. */
  winShare: number;
  /** The 95% interval of `winShare`, taken over deals. */
  interval: Interval;
}

/** How an agent did in a match, for each seat that it held. */
export interface Standing extends Share {
  games: number;
  /** Lower is better. */
  meanScore: number;
}

/** How many seats the agent holds in each game. */
export function seatsHeld({ outnumber, rules }: Match): number {
  return outnumber ? rules.players - 1 : 1;
}

/** The agent's win share over some matches, given its mean over them in each deal. */
export function shareOver(matches: readonly Match[], shares: Float64Array): Share {
  const { mean, interval } = boundedInterval(shares, 0, 1 / seatsHeld(matches[0]));
  // Among its own copies an agent has an equal share by symmetry, and without coin tosses it gets exactly that.
  const isMirror = matches.every(({ agent, opponents }) => opponents.every((place) => place === agent));
  const isExact = isMirror && Math.abs(mean - 1 / matches[0].rules.players) < 1e-12;
  return { winShare: mean, interval: isExact ? [mean, mean] : interval };
}

export function standingOf(match: Match, { shares, scoreSum }: Tally): Standing {
  const games = shares.length * match.rules.players;
  return { games, ...shareOver([match], shares), meanScore: scoreSum / (games * seatsHeld(match)) };
}

/** One game of a match. It depends on the match, the deal's number and the lone seat, and on nothing played before. */
export class MatchGame extends Series {
  /** By seat: the entrant that holds it. */
  readonly entrants: number[] = [];
  dealNumber = 0;
  loneSeat = 0;
  /** For the decks. No agent may hold it, and none but the built-in ones `agentRandom`, as they give the seed away. */
  private readonly decks = new Random(0);
  /** By seat: the seed of the next move, once there has been one. */
  private readonly botSeeds: number[] = [];

  /** `agents` are by entrant, and absent for those that are asynchronous. */
  constructor(
    readonly match: Match,
    private readonly agents: readonly (Agent | undefined)[],
  ) {
    super(match.rules);
  }

  /** Seat 0 always starts, so moving the lone seat round gives it every place in the order of play. */
  start(deal: number, loneSeat: number): this {
    const { agentRandom, decks, entrants } = this;
    const { rules, seed, agent, opponents, drawn, hiddenChips, noHistory, temperature } = this.match;
    this.dealNumber = deal;
    this.loneSeat = loneSeat;
    this.botSeeds.length = 0;
    // The same players are drawn from whichever seat the deal is played.
    decks.reseed(seed, 'league', deal);
    const seats: (Policy | null)[] = [];
    for (let turns = 0; turns < rules.players; turns++) {
      const seat = this.game.table.seatAfter(loneSeat, turns);
      if (this.isAgentSeat(seat)) entrants[seat] = agent;
      else if (drawn) entrants[seat] = decks.pick(opponents);
      else entrants[seat] = opponents[opponents.length === 1 ? 0 : turns - 1];
      seats[seat] = this.policyAt(seat)?.seated(decks) ?? null;
    }
    const hidden =
      hiddenChips || noHistory
        ? seats.map((_, seat) => (hiddenChips ? 'chips' : this.isAgentSeat(seat) ? 'history' : undefined))
        : undefined;
    this.begin({ rules, seats, games: 1, firstPlayer: 0, temperature, hidden }, decks);
    decks.reseed(seed, 'deal', deal);
    this.deal(decks);
    agentRandom.reseed(seed, 'agent', deal * rules.players + loneSeat);
    return this;
  }

  isAgentSeat(seat: number): boolean {
    return this.match.outnumber ? seat !== this.loneSeat : seat === this.loneSeat;
  }

  /** The entrant whose move the game waits for. */
  get moving(): number | undefined {
    return this.game.over ? undefined : this.entrants[this.game.player];
  }

  /** What an outside agent to move is shown. */
  position(): Position {
    return shownPosition(this.seenBy());
  }

  /** A seed for the coin tosses of the player to move. It tells nothing of the deal, or of another seat's tosses. */
  nextBotSeed(): number {
    const { player } = this.game;
    this.botSeeds[player] ??= botSeed(this.match.seed, this.dealNumber, this.loneSeat, player);
    return this.botSeeds[player]++;
  }

  private policyAt(seat: number): Policy | null {
    const agent = this.agents[this.entrants[seat]];
    if (!agent) return null;
    if (agent instanceof PolicyAgent) return agent.policy;
    return new Rule(() => Number(askAgent(agent, () => this.position(), new Random(this.nextBotSeed()))));
  }
}
