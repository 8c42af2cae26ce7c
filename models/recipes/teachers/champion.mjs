import { loadModelAgent } from 'nothanks-rl';
import { lastCard } from './players.mjs';

const threeSeats = await loadModelAgent('runs/recipes/three-seats');
const diplomat = await loadModelAgent('runs/recipes/diplomat');
const largeTables = await loadModelAgent('runs/recipes/large-tables');
const generalist = await loadModelAgent('runs/recipes/generalist');

/** Under this chance of a win, a game counts as lost. */
const LOST = 0.01;

/**
 * The networks that play only to win leave a lost game to ones that mind their score. With three players, one
 * network expects losers to give up and the other expects them to play on, so their log-odds are averaged.
 * @param {import('../../../env/position.js').Position} position
 * @returns {number}
 */
function takeChance(position) {
  const isThree = position.hands.length === 3;
  const { probabilities, winShares } = (isThree ? threeSeats : largeTables).decide(position, { seed: 0 });
  const isLost = winShares !== undefined && winShares[position.player] < LOST;
  if (!isThree && !isLost) return probabilities.take;
  const careful = (isThree ? diplomat : generalist).decide(position, { seed: 0 }).probabilities;
  if (isLost) return careful.take;
  const take = Math.sqrt(probabilities.take * careful.take);
  return take / (take + Math.sqrt(probabilities.pass * careful.pass));
}

/**
 * It takes a last card that wins, and leaves one that only costs points. The rest it plays by the networks'
 * probabilities, so that its pupil learns those too.
 * @param {import('../../../env/position.js').Position} position
 * @param {{ next(): number }} random
 * @returns {'take' | 'pass'}
 */
export default function act(position, random) {
  const last = lastCard(position);
  if (last && (last.wins || last.price > 1)) return last.wins ? 'take' : 'pass';
  return random.next() < takeChance(position) ? 'take' : 'pass';
}
