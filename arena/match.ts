import { botSeed } from '../agents/external/outside.js';
import { type Agent, askAgent, chooseTake, type Policy, PolicyAgent, shownPosition } from '../env/agent.js';
import { playToNextChoice } from '../env/episode.js';
import { Game } from '../env/game.js';
import type { Position } from '../env/position.js';
import { Random } from '../env/random.js';
import type { Rules } from '../env/rules.js';
import type { Table } from '../env/table.js';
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
export class MatchGame {
  readonly game: Game;
  /** By seat: the entrant that holds it. */
  readonly entrants: number[] = [];
  deal = 0;
  loneSeat = 0;
  /** By seat. Null where the entrant is asked about many games at once. */
  private readonly seats: (Policy | null)[] = [];
  /** For the deck, and then for the built-in agents. No other agent may hold it, as it gives the seed away. */
  private readonly random = new Random(0);
  /** By seat: the seed of the next move, once there has been one. */
  private readonly botSeeds: number[] = [];

  /** `agents` are by entrant, and absent for those that are asked in batches. */
  constructor(
    readonly match: Match,
    private readonly agents: readonly (Agent | undefined)[],
  ) {
    this.game = new Game(match.rules);
  }

  /** Seat 0 always starts, so moving the lone seat round gives it every place in the order of play. */
  start(deal: number, loneSeat: number): this {
    const { game, random } = this;
    const { rules, seed, agent, opponents, drawn } = this.match;
    this.deal = deal;
    this.loneSeat = loneSeat;
    this.botSeeds.length = 0;
    random.reseed(seed, 'deal', deal);
    game.redeal(rules, random, 0);
    for (let turns = 0; turns < rules.players; turns++) {
      const seat = game.table.seatAfter(loneSeat, turns);
      if (this.isAgentSeat(seat)) this.entrants[seat] = agent;
      else if (drawn) this.entrants[seat] = random.pick(opponents);
      else this.entrants[seat] = opponents[opponents.length === 1 ? 0 : turns - 1];
      this.seats[seat] = this.policyAt(seat);
    }
    random.reseed(seed, 'agent', deal * rules.players + loneSeat);
    return this;
  }

  isAgentSeat(seat: number): boolean {
    return this.match.outnumber ? seat !== this.loneSeat : seat === this.loneSeat;
  }

  /** Plays until the game ends, or until an entrant that is asked about many games at once has a choice. */
  advance(): void {
    playToNextChoice(this.game, this.seats, this.random, this.match.temperature);
  }

  /** The entrant whose move the game waits for. */
  get mover(): number | undefined {
    return this.game.over ? undefined : this.entrants[this.game.player];
  }

  /** Makes the move of a built-in agent that takes with this probability. */
  moveBy(takeChance: number): void {
    this.game.move(chooseTake(takeChance, this.match.temperature, this.random));
  }

  /** The table as a built-in agent to move may see it. */
  shown(): Table {
    const { table, player } = this.game;
    if (this.match.hiddenChips) return table.seenBy(player, 'chips');
    return this.match.noHistory && this.isAgentSeat(player) ? table.seenBy(player, 'history') : table;
  }

  /** The same, for an outside agent. */
  position(): Position {
    return shownPosition(this.shown());
  }

  /** A seed for the coin tosses of the player to move. It tells nothing of the deal, or of another seat's tosses. */
  nextBotSeed(): number {
    const { player } = this.game;
    this.botSeeds[player] ??= botSeed(this.match.seed, this.deal, this.loneSeat, player);
    return this.botSeeds[player]++;
  }

  private policyAt(seat: number): Policy | null {
    const agent = this.agents[this.entrants[seat]];
    if (!agent) return null;
    if (!(agent instanceof PolicyAgent))
      return {
        takeChance: () => Number(askAgent(agent, () => this.position(), new Random(this.nextBotSeed()))),
      };
    const policy = agent.policy.forGame?.(this.random) ?? agent.policy;
    if (policy.takeChances) return null;
    if (!this.match.hiddenChips && !this.match.noHistory) return policy;
    return { takeChance: (_, random) => policy.takeChance(this.shown(), random) };
  }
}
