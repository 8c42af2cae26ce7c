export { arenaSchema } from './arena.js';
