export * from './env/index.js';
export { loadAgent } from './agents/load.js';
