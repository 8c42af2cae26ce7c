import { amateur } from './players.mjs';

// It still pays too much for a card, and sends one that it wants round once.
export default amateur({ slack: 4.5, tokenWorth: 3, scarcity: 1, runHope: 0.2, milking: 3 });
