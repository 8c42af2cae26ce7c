import type { Policy } from '../env/agent.js';
import { playToNextChoice } from '../env/episode.js';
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

function withoutHistory(policy: Policy): Policy {
  return {
    takeChance(table, random) {
      table.hasHistory = false;
      const chance = policy.takeChance(table, random);
      table.hasHistory = true;
      return chance;
    },
  };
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
    const { game, match } = this;
    const isShownHistory = (seat: number): boolean => match.history || !this.isAgentSeat(seat);
    const seats = this.entrants.map((entrant, seat) => {
      const policy = policies[entrant] ?? null;
      return policy && !isShownHistory(seat) ? withoutHistory(policy) : policy;
    });
    game.table.hasHistory = true;
    playToNextChoice(game, seats, this.random, 0);
    game.table.hasHistory = isShownHistory(game.player);
  }
}
