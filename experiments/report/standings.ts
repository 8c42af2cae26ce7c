import { NetworkPolicy } from '../../agents/network.js';
import { evaluate } from '../../arena/evaluate.js';
import { PolicyAgent } from '../../env/agent.js';
import type { RulesChoice } from '../../env/rules.js';
import { configSchema, firstTable } from '../../training/config.js';
import { type EvaluatedRun, rank, type VariantResult } from '../ranking.js';
import type { Group, Run } from './runs.js';

const DEALS = 500;

/** The final results of a report. */
export interface Standings {
  readonly deals: number;
  readonly hiddenChips: boolean;
  readonly evaluated: readonly EvaluatedRun[];
  readonly ranking: readonly VariantResult[];
}

const tablesSchema = configSchema.pick({ players: true, rules: true }).strip();

/** The table at which a run's sweep evaluated it, or else the first that it trains at. */
export function tableOf({ evalResult, model: { metadata } }: Run): { players: number; rules: RulesChoice } {
  if (evalResult) return { players: evalResult.evaluation.players, rules: evalResult.evaluation.rules };
  const config = tablesSchema.safeParse(metadata.config).data;
  const { players } = firstTable(config ?? metadata);
  return {
    players: metadata.players.includes(players) ? players : metadata.players[0],
    rules: metadata.rules[0],
  };
}

/** The opponents are never taken from a run's config: a report on somebody else's run must not run their code. */
async function playBaselines(
  run: Run,
  table: ReturnType<typeof tableOf> & { hiddenChips: boolean },
): Promise<EvaluatedRun['results']> {
  const agent = new PolicyAgent(run.folder, new NetworkPolicy(run.folder, run.model));
  return (await evaluate({ agent, ...table, deals: DEALS, workers: 1 })).results;
}

/** Uses the runs' own evaluations if all had the same one. Otherwise they could not be compared, so all play afresh. */
export async function standingsOf(groups: readonly Group[]): Promise<Standings> {
  const specs = groups.flatMap(({ runs }) => runs.map(({ evalResult }) => evalResult?.evaluation));
  const terms = new Set(specs.map((evalSpec) => JSON.stringify({ ...evalSpec, players: 0, rules: 0 })));
  const isOneTable = ({ runs }: Group): boolean =>
    new Set(runs.map((run) => JSON.stringify(tableOf(run)))).size === 1;
  const shared = terms.size === 1 && groups.every(isOneTable) ? specs[0] : undefined;
  const hiddenChips = shared
    ? shared.hiddenChips === true
    : groups.some(({ runs }) => runs[0].model.metadata.encoder.hiddenChips);
  const evaluated: EvaluatedRun[] = [];
  for (const { name, runs } of groups) {
    const table = { ...tableOf(runs[0]), hiddenChips };
    for (const run of runs) {
      const results = shared && run.evalResult ? run.evalResult.results : await playBaselines(run, table);
      evaluated.push({ variant: name, seed: run.model.metadata.seed, players: table.players, results });
    }
  }
  return { deals: shared?.deals ?? DEALS, hiddenChips, evaluated, ranking: rank(evaluated) };
}
