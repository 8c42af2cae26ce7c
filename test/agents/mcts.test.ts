import { describe, expect, it } from 'vitest';
import { loadPolicyAgent } from '../../agents/external/load.js';
import { decide } from '../../env/agent.js';
import { Game } from '../../env/game.js';
import { Random } from '../../env/random.js';
import { withCardsLeft } from './tables.js';

const mcts = await loadPolicyAgent('mcts:100');

describe('mcts', () => {
  it.each(['advice', 'threshold:10'])('wins most games against two of %s', async (name) => {
    const { policy: opponent } = await loadPolicyAgent(name);
    const random = new Random(1);
    let wins = 0;
    for (let seed = 0; seed < 24; seed++) {
      const game = Game.deal({ seed });
      while (!game.over) game.move(decide(game.player === 0 ? mcts.policy : opponent, game.table, random));
      wins += game.winShares()[0];
    }
    expect(wins).toBeGreaterThan(12);
  });

  it('takes a last card that costs points but wins, when passing would lose', () => {
    // Taking the 10 ends at 10, 11 and 23. After a pass the 11's holder takes it, and wins with 4 against 6.
    const position = {
      card: 10,
      tokens: 5,
      player: 0,
      hands: [[6], [11], [23]],
      chips: [1, 0, 0],
      rules: { minCard: 6, maxCard: 23, removed: 14, chips: 2 },
    };
    expect(mcts.act(position, new Random(1))).toBe('take');
  });

  it.each(['mcts:100', 'champion-1+search:100'])('never passes up a certain win, as %s', async (name) => {
    const agent = await loadPolicyAgent(name);
    const hands = [
      [9, 24, 35],
      [4, 5, 7, 8, 10, 11, 12, 26, 33],
      [3, 6, 13, 14, 15, 17, 18, 28, 29, 30, 31],
    ];
    const lastCard = { card: 16, tokens: 0, player: 2, chips: [22, 5, 6], hands };
    // With four cards to come, of which the dearest are the 34, 32, 30 and 28.
    const farAhead = {
      card: 4,
      tokens: 0,
      player: 0,
      chips: [11, 11, 11],
      hands: [[3], [5, 9, 13, 17, 21, 25, 29, 33], [7, 11, 15, 19, 23, 27, 31, 35]],
      rules: { removed: 11 },
    };
    for (const position of [lastCard, farAhead]) expect(agent.act(position, new Random(1))).toBe('take');
  });

  it('repeats under a seed, and leaves the table as it was', () => {
    const { table } = withCardsLeft(12);
    const before = table.clone();
    const { policy } = mcts;
    const moves = () => Array.from({ length: 8 }, (_, seed) => policy.takeChance(table, new Random(seed)));
    expect(moves()).toEqual(moves());
    expect(table).toEqual(before);
  });

  it('reads the number of playouts from its name', async () => {
    const agents = await Promise.all(['mcts', 'mcts:1', 'mcts:2k'].map((name) => loadPolicyAgent(name)));
    expect(agents.map(({ policy }) => policy.playouts)).toEqual([1000, 1, 2000]);
  });

  it.each(['mcts:', 'mcts:0', 'mcts:-5', 'mcts:1.5', 'mcts:lots', 'mcts:100001'])(
    'refuses %s',
    async (name) => {
      await expect(loadPolicyAgent(name)).rejects.toThrow('needs a number of playouts from 1 to 100000');
    },
  );
});
