import { loadAgent } from 'nothanks-rl/agents';
import { sensible } from './players.mjs';

const expert = await loadAgent('champion-1');

// An impatient expert: it takes whenever the expert would give taking a thought.
export default sensible((position) => expert.decide(position, { seed: 0 }).probabilities.take > 0.05);
