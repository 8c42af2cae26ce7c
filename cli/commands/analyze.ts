import { type Command, Option } from 'commander';
import type { Objective } from '../../agents/solver/solver.js';
import { commaList, jsonFlag, seedFlag } from '../flags.js';

const UNKNOWN = 'unknown';

interface Flags {
  agent: string;
  opponents?: string[];
  exact?: boolean;
  objective: Objective;
  seed: number;
  json?: boolean;
}

async function run(file: string, { agent: name, opponents: names, json, ...options }: Flags): Promise<void> {
  const { analyze } = await import('../../agents/advice/analysis.js');
  const { startAgent } = await import('../../agents/external/load.js');
  const { readDocument } = await import('../../io/documents.js');
  const { printJson, warn } = await import('../print.js');
  const { printAnalysis } = await import('../print-games.js');
  const position = await readDocument(file);
  const agent = await startAgent(name, { ask: 'sync' });
  const opponents =
    names &&
    (await Promise.all(
      names.map(async (other) => (other === UNKNOWN ? null : startAgent(other, { ask: 'sync' }))),
    ));
  const analysis = analyze(position, { agent, opponents, ...options });
  for (const loaded of [agent, ...(opponents ?? [])]) await loaded?.close?.();
  for (const warning of analysis.warnings ?? []) warn(warning);
  if (json) printJson(analysis);
  else printAnalysis(position, analysis, options.objective);
}

export function addAnalyze(program: Command): void {
  program
    .command('analyze')
    .description("recommend a move, with each seat's win share after taking and after passing")
    .argument('<file>', 'a position in JSON or YAML, or - for standard input')
    .addOption(
      new Option(
        '--agent <agent>',
        'the coach, which plays on for the mover and for unknown opponents',
      ).default('builtin:champion', 'champion'),
    )
    .option(
      '--opponents <a,b,…>',
      `who the others are, in order after the mover: an agent, or ${UNKNOWN}`,
      commaList,
    )
    .option('--exact', 'solve the position, or refuse if too many cards are left; it takes no --opponents')
    .addOption(
      new Option('--objective <aim>', 'what the players aim for').choices(['win', 'score']).default('win'),
    )
    .addOption(seedFlag())
    .addOption(jsonFlag())
    .action(run);
}
