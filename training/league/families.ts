import type { Random } from '../../env/random.js';
import { drawTraits, type Traits } from './styles.js';

export function drawTunedTraits(random: Random, _players: number): Traits {
  return drawTraits(random);
}
