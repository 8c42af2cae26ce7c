import { describe, expect, it } from 'vitest';
import { loadPolicyAgent } from '../../agents/external/load.js';
import { NetworkPolicy } from '../../agents/network.js';
import { COPY, type OpponentModel, opponentModels } from '../../agents/search/opponent-model.js';
import { Lookahead } from '../../agents/search/lookahead.js';
import { decide, type Policy } from '../../env/agent.js';
import { Game } from '../../env/game.js';
import { replayHistory } from '../../env/history.js';
import { positionOf } from '../../env/position.js';
import { profilesOf } from '../../env/profiles.js';
import { Random } from '../../env/random.js';
import { readPosition } from '../../env/read-position.js';
import { NO_CARD, type Table } from '../../env/table.js';
import { modelFolder, openModel } from '../../models/files/load.js';
import { withCardsLeft } from './tables.js';
import { winSharesOf } from './policies.js';

const network = new NetworkPolicy('champion-1', await openModel(modelFolder('champion-1')));

describe('MODEL+search', () => {
  it('never does worse than its model with two cards left against copies of it, and sometimes better', async () => {
    const { policy: bare } = await loadPolicyAgent('champion-1');
    const { policy: searching } = await loadPolicyAgent('champion-1+search');
    const random = new Random(1);
    const expectedShare = (policy: Policy, table: Table, seat: number): number => {
      while (table.card !== NO_CARD) {
        if (decide(table.player === seat ? policy : bare, table, random)) table.take();
        else table.pass();
      }
      if (table.over) return table.winShare(seat);
      return table.unseen.subarray(0, table.unseenCount).reduce((sum, card) => {
        const next = table.clone();
        next.flip(card);
        return sum + expectedShare(policy, next, seat) / table.unseenCount;
      }, 0);
    };
    const gains = Array.from({ length: 80 }, (_, seed) => {
      const game = Game.deal({ seed });
      const { table } = game;
      while (table.cardsLeft > 1) game.move(decide(bare, table, random));
      return expectedShare(searching, table.clone(), seed % 3) - expectedShare(bare, table.clone(), seed % 3);
    });
    expect(Math.min(...gains)).toBeGreaterThan(-1e-9);
    expect(Math.max(...gains)).toBeGreaterThan(0.05);
  });

  it('prefers the better score on the last card of a lost game, and takes a win in hand', async () => {
    const { policy: searching } = await loadPolicyAgent('champion-1+search');
    const random = new Random(1);
    const ending = (table: Table, takes: boolean) => {
      const end = table.clone();
      for (
        let take = takes;
        !take;
        take = decide(end.player === table.player ? searching : network, end, random)
      )
        end.pass();
      end.take();
      return { share: end.winShare(table.player), score: end.score(table.player) };
    };
    const met = { lost: 0, won: 0 };
    for (let seed = 0; seed < 150; seed++) {
      const game = Game.deal({ seed });
      const { table } = game;
      while (table.cardsLeft > 0) game.move(decide(network, table, random));
      if (table.forced) continue;
      const takes = decide(searching, table, random);
      const [made, other] = [ending(table, takes), ending(table, !takes)];
      if (made.share + other.share === 0 && ++met.lost) expect(made.score).toBeLessThanOrEqual(other.score);
      if (ending(table, true).share === 1 && ++met.won) expect(takes).toBe(true);
    }
    expect(Math.min(met.lost, met.won)).toBeGreaterThan(10);
  });

  it("has its model's checksum, estimates and rules, and the playouts in its name", async () => {
    const { policy } = await loadPolicyAgent('champion-1+search:2k');
    const { table } = withCardsLeft(10);
    expect(policy).toMatchObject({ playouts: 2000, checksum: network.checksum });
    expect(winSharesOf(policy, table)).toEqual(winSharesOf(network, table));
    expect(() => policy.checkRules(Game.deal({ rules: { maxCard: 50 } }).table.rules)).toThrow(/plays /);
  });

  it('leaves the table as it was, and repeats under a seed', async () => {
    const { policy } = await loadPolicyAgent('champion-1+search:50');
    const game = Game.deal({ players: 4, seed: 3 });
    while (!game.over) {
      const before = game.table.clone();
      const take = decide(policy, game.table, new Random(1));
      expect(game.table).toEqual(before);
      expect(decide(policy, game.table, new Random(1))).toBe(take);
      game.move(take);
    }
  });

  it.each([
    ['advice+search', 'needs a model before "+search"'],
    ['+search', 'needs a model before "+search"'],
    ['champion+search:0', 'needs a number of playouts from 1 to 100000'],
    ['champion+search:1M', 'needs a number of playouts from 1 to 100000'],
    ['champoin+search', 'Did you mean "champion"?'],
  ])('refuses %s', async (name, cause) => {
    await expect(loadPolicyAgent(name)).rejects.toThrow(cause);
  });
});

describe('the lookahead', () => {
  it("weighs the last card's outcomes by the opponents' chances", () => {
    const { table } = readPosition({
      card: 10,
      tokens: 4,
      player: 0,
      hands: [[5], [11], [23]],
      chips: [1, 1, 0],
      rules: { minCard: 5, maxCard: 23, removed: 15, chips: 2 },
    });
    const seldom: OpponentModel = () => 0.25;
    const lookahead = new Lookahead(table, network, [COPY, seldom, COPY], new Random(1));
    // Taking ties seat 1 at 10. Passing wins with 5 unless seat 1 takes and ends on 4.
    expect(lookahead.values(100)).toEqual({ take: expect.closeTo(0.5, 6), pass: expect.closeTo(0.75, 6) });
  });
});

describe('opponent models', () => {
  it('revisit every real choice of the game, in order', () => {
    const game = Game.deal({ players: 5, seed: 2 });
    const random = new Random(2);
    const choices = [];
    while (game.table.cardsLeft > 0 || (game.table.tokens < 2 && !game.table.forced)) {
      const take = game.table.forced || (game.table.cardsLeft > 0 && random.chance(0.1));
      if (!game.table.forced) choices.push([game.position(), take]);
      game.move(take);
    }
    const revisited: unknown[] = [];
    const see = (past: Table, took: boolean) => revisited.push([positionOf(past), took]);
    replayHistory(game.table.clone(), game.table.history(), game.table, 'history', { see } as never);
    expect(revisited).toEqual(choices);
  });

  it('tell a copy of the network from a threshold bot, whose next moves they foresee', async () => {
    const { policy: bot } = await loadPolicyAgent('threshold:10');
    const random = new Random(1);
    const foreseen = [];
    for (let seed = 0; seed < 20; seed++) {
      const game = Game.deal({ seed });
      const { table } = game;
      const move = () => decide(table.player === 2 ? bot : network, table, random);
      while (!game.over && (table.cardsLeft > 8 || table.player !== 0)) game.move(move());
      if (game.over) continue;
      const models = opponentModels(table, network, profilesOf(table).frozen());
      expect(models[1]).toBe(COPY);
      for (; !game.over; game.move(move())) {
        if (table.player !== 2 || table.forced) continue;
        foreseen.push(models[2](table, network.evaluate(table)[0]) > 0.5 === move());
      }
    }
    expect(foreseen.filter(Boolean).length / foreseen.length).toBeGreaterThan(0.9);
  });
});
