export type { RunTracker as Ledger, SweepRun } from './run-tracker.js';
