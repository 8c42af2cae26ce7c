import { amateur } from './players.mjs';

// It hates to spend a chip, hopes for runs that seldom come, and never sends a card round.
export default amateur({ slack: 5, tokenWorth: 3, scarcity: 0, runHope: 0.18, milking: 0 });
