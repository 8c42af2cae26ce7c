import { decide, type Policy } from '../env/agent.js';
import { Game } from '../env/game.js';
import { Random } from '../env/random.js';
import type { Rules } from '../env/rules.js';

/** One agent against its opponents, as plain data. Agents are given by their place in the list of entrants. */
export interface Match {
  readonly rules: Rules;
  readonly seed: number;
  /** The agent whose results count. */
  readonly agent: number;
  /** Each deal draws its opponents from these, and draws the same ones whoever the agent is. */
  readonly opponents: readonly number[];
  /** Whether the agent holds every seat but one, instead of one. */
  readonly outnumber: boolean;
  /** Whether the agent is shown the history. Its opponents always are. */
  readonly history: boolean;
}

/** How many seats the agent holds in each game. */
export function seatsHeld({ outnumber, rules }: Match): number {
  return outnumber ? rules.players - 1 : 1;
}

/** One game of a match. It depends on the match, the deal's number and the lone seat, and on nothing played before. */
export class MatchGame {
  readonly game: Game;
  /** By seat: the entrant that holds it. */
  readonly entrants: number[] = [];
  deal = 0;
  loneSeat = 0;
  private readonly random = new Random(0);

  constructor(private readonly match: Match) {
    this.game = new Game(match.rules);
  }

  /** Seat 0 always starts, so moving the lone seat round gives it every place in the order of play. */
  start(deal: number, loneSeat: number): this {
    const { game, random } = this;
    const { rules, seed, agent, opponents } = this.match;
    this.deal = deal;
    this.loneSeat = loneSeat;
    random.reseed(seed, 'deal', deal);
    game.redeal(rules, random, 0);
    for (let turns = 0; turns < rules.players; turns++) {
      const seat = game.table.seatAfter(loneSeat, turns);
      this.entrants[seat] = this.isAgentSeat(seat) ? agent : random.pick(opponents);
    }
    random.reseed(seed, 'agent', deal * rules.players + loneSeat);
    return this;
  }

  isAgentSeat(seat: number): boolean {
    return (seat === this.loneSeat) !== this.match.outnumber;
  }

  /** Plays until the game ends, or until an entrant without a policy has a choice. */
  advance(policies: readonly (Policy | undefined)[]): void {
    const { game, entrants, random, match } = this;
    const { table } = game;
    while (!table.over) {
      const policy = policies[entrants[table.player]];
      table.hasHistory = match.history || !this.isAgentSeat(table.player);
      if (!policy && !table.forced) return;
      game.move(!policy || decide(policy, table, random));
    }
  }
}
