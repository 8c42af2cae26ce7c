export * from './env/index.js';

export { type Analysis, type AnalysisOptions, analyze } from './agents/advice/analysis.js';
export { loadAgent, type LoadAgentOptions } from './agents/external/load.js';
export type { ModelAgentOptions } from './agents/load.js';
export type { BuiltInAgent, ClosableAgent, DecideOptions, Decision } from './env/agent.js';
export type { ModelFiles } from './models/sources.js';

export type { Conditions, Opposition } from './arena/arena.js';
export {
  compare,
  type CompareOptions,
  type Comparison,
  type Difference,
  type Verdict,
} from './arena/compare.js';
export type { AgentChoice } from './arena/entrants.js';
export { evaluate, type EvaluateOptions, type Evaluation, type MatchResult } from './arena/evaluate.js';
export type { Explanation, Habit } from './arena/explain.js';
export type { ExactExploitOptions, Exploitability } from './arena/exploitability.js';
export type { GameRecord, PlaceInSeries } from './arena/records/format.js';
export { readRecords, TruncatedRecordsError } from './arena/records/reader.js';
export {
  type Disqualification,
  type Rating,
  type Tournament,
  tournament,
  type TournamentOptions,
} from './arena/tournament.js';

export type { TrainConfig, TrainSettings } from './training/config.js';
export type { SweepRun } from './experiments/run-tracker.js';
export type { SweepPlan } from './experiments/plan.js';
export type { VariantResult } from './experiments/ranking.js';
export { report, type ReportOptions } from './experiments/report/report.js';
export { sweep, type SweepOptions, type SweepResult } from './experiments/sweep.js';
export { exploit, type Exploitation, type ExploitOptions } from './training/exploit.js';
export type { NetworkContext, NetworkFunction } from './training/own-network.js';
export type { TrainResult } from './training/run/loop.js';
export type { Metrics } from './training/run/metrics.js';
export { train, type TrainOptions } from './training/train.js';

export { type App, createApp } from './serve/app.js';
export type {
  ActRequest,
  AgentsReply,
  AgentSummary,
  AnalyzeRequest,
  BatchReply,
  BatchRequest,
  HealthReply,
} from './serve/api/schemas.js';
export type { ProblemReply } from './serve/http/problem.js';
export type { AppOptions } from './serve/options.js';

export { loadEncoder } from './models/files/load.js';
export { type LoadedModel, loadModel, loadModelAgent, saveModel } from './agents/external/models.js';
export type { SaveModelOptions } from './models/files/save.js';
export type { DenseLayer } from './models/import.js';
