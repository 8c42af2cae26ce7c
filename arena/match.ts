import { botSeed } from '../agents/external/outside.js';
import type { Turn } from '../agents/external/table-lines.js';
import { type Agent, askAgent, type Policy, PolicyAgent, Rule, shownPosition } from '../env/agent.js';
import type { Position } from '../env/position.js';
import { Random } from '../env/random.js';
import type { Rules } from '../env/rules.js';
import { Series } from '../env/series.js';
import type { Table } from '../env/table.js';
import type { Stopwatch } from './progress.js';
import { type GameRecord, recordOf } from './records/format.js';
import { boundedInterval, type Interval, meanOf } from './statistics.js';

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
  /** The games of a deal, each with a deck of its own. */
  readonly series: number;
  /** Only the lowest total of a series wins. */
  readonly totals: boolean;
}

/** Wins are counted in parts that any tie divides evenly, so that the order of adding cannot change a sum. */
const PARTS = 420;

/** What the agent got from consecutive deals. */
export interface Tally {
  /** By deal: its win share for each seat that it held. */
  readonly shares: Float64Array;
  /** The sum of its scores. They are whole numbers, so the order of adding cannot change it. */
  scoreSum: number;
  /** By game of the series: the `PARTS` of wins that it got. */
  readonly wins: number[];
}

export function emptyTally({ series }: Match, deals: number): Tally {
  return { shares: new Float64Array(deals), scoreSum: 0, wins: Array<number>(series).fill(0) };
}

/** Adds the sums of `part`, which leaves its shares to the caller. */
export function addSums(tally: Tally, part: Omit<Tally, 'shares'>): void {
  tally.scoreSum += part.scoreSum;
  part.wins.forEach((parts, game) => (tally.wins[game] += parts));
}

export interface Share {
  /** From 0 to 1. A tie shares the win. */
  winShare: number;
  /** The 95% interval of `winShare`, taken over deals. */
  interval: Interval;
  /** The win share in each game of a series that is not played for the total. */
  byGame?: number[];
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

/** The games of a deal, from all its seats. */
export function gamesInDeal({ rules, series }: Pick<Match, 'rules' | 'series'>): number {
  return rules.players * series;
}

/** The agent's win share over matches on the same deals, each of which counts the same. */
export function shareOver(matches: readonly Match[], tallies: readonly Tally[]): Share {
  const [match] = matches;
  const shares = meanShares(tallies);
  const { mean, interval } = boundedInterval(shares, 0, 1 / seatsHeld(match));
  // Among its own copies an agent has an equal share by symmetry, and without coin tosses it gets exactly that.
  const isMirror = matches.every(({ agent, opponents }) => opponents.every((place) => place === agent));
  const isExact = isMirror && Math.abs(mean - 1 / match.rules.players) < 1e-12;
  const share: Share = { winShare: mean, interval: isExact ? [mean, mean] : interval };
  if (match.series === 1 || match.totals) return share;
  const most = PARTS * shares.length * match.rules.players * seatsHeld(match);
  const byGame = tallies[0].wins.map((_, game) => meanOf(tallies.map(({ wins }) => wins[game])) / most);
  return { ...share, byGame };
}

/** By deal: the mean of the tallies' shares. */
export function meanShares(tallies: readonly Tally[]): Float64Array {
  if (tallies.length === 1) return tallies[0].shares;
  return tallies[0].shares.map((_, deal) => meanOf(tallies.map(({ shares }) => shares[deal])));
}

export function standingOver(matches: readonly Match[], tallies: readonly Tally[]): Standing {
  const games = matches.length * tallies[0].shares.length * gamesInDeal(matches[0]);
  const scores = tallies.reduce((sum, { scoreSum }) => sum + scoreSum, 0);
  return { games, ...shareOver(matches, tallies), meanScore: scores / (games * seatsHeld(matches[0])) };
}

/** What the records of a match need to be told. */
export interface Recording {
  /** By entrant. */
  readonly names: readonly string[];
  /** The number of the match's first series. */
  readonly firstSeries: number;
}

/** One series of a match. It depends on the match, the deal's number and the lone seat, and on nothing played before. */
export class MatchSeries extends Series implements Turn {
  /** By seat: the entrant that holds it. */
  readonly entrants: number[] = [];
  dealNumber = 0;
  loneSeat = 0;
  /** Set by whoever plays it side by side with others. */
  slot = 0;
  seed = 0;
  /** Of the games that have ended, as in a `Tally`. */
  scoreSum = 0;
  wins: number[] = [];
  records: GameRecord[] = [];
  /** For the decks. No agent may hold it, and none but the built-in ones `agentRandom`, as they give the seed away. */
  private readonly decks = new Random(0);
  /** By seat: the seed of the next move, once there has been one. */
  private readonly botSeeds: number[] = [];

  /** `agents` are by entrant, and absent for those that are asynchronous. */
  constructor(
    readonly match: Match,
    private readonly agents: readonly (Agent | undefined)[],
    private readonly recording?: Recording,
    private readonly stopwatch?: Stopwatch,
  ) {
    super(match.rules);
  }

  /** Seat 0 starts the first game, so moving the lone seat round gives it every place in the order of play. */
  start(deal: number, loneSeat: number): this {
    const { agentRandom, decks, entrants } = this;
    const { rules, seed, agent, opponents, drawn, hiddenChips, noHistory, temperature, series, totals } =
      this.match;
    this.dealNumber = deal;
    this.loneSeat = loneSeat;
    this.botSeeds.length = this.scoreSum = 0;
    this.wins = [];
    this.records = [];
    // The same players are drawn from whichever seat the deal is played.
    decks.reseed(seed, 'league', deal);
    const seats: (Policy | null)[] = [];
    for (let turns = 0; turns < rules.players; turns++) {
      const seat = this.game.table.seatAfter(loneSeat, turns);
      if (this.isAgentSeat(seat)) entrants[seat] = agent;
      else if (drawn) entrants[seat] = decks.pick(opponents);
      else entrants[seat] = opponents[opponents.length === 1 ? 0 : turns - 1];
      seats[seat] = this.policyAt(seat);
    }
    const hidden =
      hiddenChips || noHistory
        ? seats.map((_, seat) => (hiddenChips ? 'chips' : this.isAgentSeat(seat) ? 'history' : undefined))
        : undefined;
    this.begin({ rules, seats, games: series, totals, firstPlayer: 0, temperature, hidden }, decks);
    decks.reseed(seed, 'deal', deal);
    this.deal(decks);
    agentRandom.reseed(seed, 'agent', deal * rules.players + loneSeat);
    return this;
  }

  /** Goes on from each game to the next. */
  override playOn(mayWait = false): boolean {
    while (this.wins.length < this.match.series) {
      const waits = super.playOn(mayWait);
      if (!this.game.over) return waits;
      this.endGame();
    }
    return false;
  }

  /** Counts the game that is over, and deals the next if there is one. */
  endGame(): void {
    const { table } = this.game;
    let parts = 0;
    for (let seat = 0; seat < table.players; seat++) {
      if (!this.isAgentSeat(seat)) continue;
      parts += Math.round(PARTS * table.winShare(seat));
      this.scoreSum += table.score(seat) - (table.totals?.[seat] ?? 0);
    }
    if (this.recording) this.records.push(this.record(this.recording));
    this.wins.push(parts);
    if (!this.isLastGame) this.deal(this.decks);
  }

  /** The share of a series that has ended, summed over the agent's seats. */
  get winShare(): number {
    const { wins } = this;
    return (this.match.totals ? wins[wins.length - 1] : meanOf(wins)) / PARTS;
  }

  /** The cards taken since the series began. */
  get cardsTaken(): number {
    return (this.dealt - 1) * this.match.rules.played + this.game.table.takenCount;
  }

  isAgentSeat(seat: number): boolean {
    return this.match.outnumber ? seat !== this.loneSeat : seat === this.loneSeat;
  }

  /** As the seat to move is shown it. */
  get table(): Table {
    return this.seenBy();
  }

  position(): Position {
    return shownPosition(this.table);
  }

  /** A seed for the coin tosses of the player to move. It tells nothing of the deal, or of another seat's tosses. */
  nextBotSeed(): number {
    const { player } = this.game;
    this.botSeeds[player] ??= botSeed(this.match.seed, this.dealNumber, this.loneSeat, player);
    return this.botSeeds[player]++;
  }

  private record({ names, firstSeries }: Recording): GameRecord {
    const { game, dealNumber, match } = this;
    const agents = this.entrants.map((entrant) => names[entrant]);
    const record = recordOf(game, dealNumber, agents);
    if (match.series === 1) return record;
    const number = firstSeries + dealNumber * game.players + this.loneSeat;
    return { ...record, series: { number, game: this.dealt - 1, games: match.series, totals: match.totals } };
  }

  private policyAt(seat: number): Policy | null {
    const agent = this.agents[this.entrants[seat]];
    if (!agent) return null;
    const isBuiltIn = agent instanceof PolicyAgent;
    const policy = isBuiltIn
      ? agent.policy.seated(this.decks)
      : new Rule(() => Number(askAgent(agent, () => this.position(), new Random(this.nextBotSeed()))));
    return this.stopwatch && this.isAgentSeat(seat) ? this.stopwatch.timed(policy, isBuiltIn) : policy;
  }
}
