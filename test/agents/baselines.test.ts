import { describe, expect, it } from 'vitest';
import { loadAgent } from '../../agents/external/load.js';
import { Random } from '../../env/random.js';
import { packageFile } from '../../io/package-files.js';

/** Seat 0 is to move, and seat 2 holds the chips that are left. */
function position(card: number, tokens: number, hands: number[][], chips = [9, 7]) {
  return { card, tokens, player: 0, hands, chips: [...chips, null] };
}

describe('threshold:N', () => {
  it('takes exactly when added points less tokens are at most N', async () => {
    const agent = await loadAgent('threshold:5');
    expect(agent.act(position(12, 7, [[], [], []]))).toBe('take');
    expect(agent.act(position(12, 6, [[], [], []]))).toBe('pass');
    expect(agent.act(position(35, 0, [[34], [], []]))).toBe('take');
    expect(agent.act(position(35, 0, [[], [], []], [0, 7]))).toBe('take');
  });

  it.each(['threshold', 'threshold:', 'threshold:five'])('refuses the name %s', async (name) => {
    await expect(loadAgent(name)).rejects.toThrow('needs a number, as in "threshold:5"');
  });
});

it('says what to do with a file that is no module', async () => {
  await expect(loadAgent(packageFile('examples', 'http_bot.py'))).rejects.toThrow(
    'another language by its command',
  );
});

it('random is a fair coin', async () => {
  const agent = await loadAgent('random');
  const random = new Random(1);
  const moves = Array.from({ length: 2000 }, () => agent.act(position(20, 1, [[], [], []]), random));
  expect(Math.abs(moves.filter((move) => move === 'take').length - 1000)).toBeLessThan(70);
});

describe('advice', async () => {
  const agent = await loadAgent('advice');

  it('tip 1: does not take points to spoil a run', () => {
    expect(agent.act(position(30, 4, [[], [29, 31], []]))).toBe('pass');
  });

  it('tip 2: sends round a card that only it wants, unless another would or must take it', () => {
    expect(agent.act(position(30, 2, [[29], [], []]))).toBe('pass');
    expect(agent.act(position(30, 2, [[29], [31], []]))).toBe('take');
    expect(agent.act(position(30, 2, [[29], [], []], [9, 0]))).toBe('take');
  });

  it('tip 3: takes a high card for many tokens, and for fewer when short of chips', () => {
    expect(agent.act(position(33, 14, [[], [], []]))).toBe('take');
    expect(agent.act(position(33, 10, [[], [], []]))).toBe('pass');
    expect(agent.act(position(33, 10, [[], [], []], [2, 7]))).toBe('take');
  });

  it('tip 4: does not start a run that an opponent holds a card of', () => {
    expect(agent.act(position(20, 8, [[], [10], []]))).toBe('take');
    expect(agent.act(position(20, 8, [[], [21], []]))).toBe('pass');
  });
});
