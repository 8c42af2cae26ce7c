import { amateur } from './players.mjs';

// It pays a little too much, and milks a card for a few rounds.
export default amateur({ slack: 4, tokenWorth: 3.3, scarcity: 1, runHope: 0.13, milking: 6 });
