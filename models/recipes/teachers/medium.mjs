import { amateur } from './players.mjs';

// It pays a little too much, and milks a card for a few rounds.
export default amateur({ slack: 4.2, tokenWorth: 3.15, scarcity: 1, runHope: 0.16, milking: 5 });
