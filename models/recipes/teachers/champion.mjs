import { loadModelAgent } from 'nothanks-rl';
import { lastCard } from './players.mjs';

const finalist = await loadModelAgent('runs/recipes/finalist');

/**
 * It takes a last card that wins, and leaves one that only costs points. The rest it plays by the network's
 * probabilities, so that its pupil learns those too.
 * @param {import('../../../env/position.js').Position} position
 * @param {{ next(): number }} random
 * @returns {'take' | 'pass'}
 */
export default function act(position, random) {
  const last = lastCard(position);
  if (last && (last.wins || last.price > 1)) return last.wins ? 'take' : 'pass';
  return random.next() < finalist.decide(position, { seed: 0 }).probabilities.take ? 'take' : 'pass';
}
