import type { Command } from 'commander';
import {
  addArenaFlags,
  addFieldFlags,
  AGENT_KINDS,
  type ArenaFlags,
  type FieldFlags,
  fieldOf,
  withArenaOptions,
} from '../arena-flags.js';
import { decimal } from '../flags.js';

async function run(a: string, b: string, flags: ArenaFlags & FieldFlags & { margin: number }): Promise<void> {
  const { compare } = await import('../../arena/compare.js');
  const { printComparison } = await import('../print-standings.js');
  const { printJson } = await import('../print.js');
  const comparison = await withArenaOptions(flags, (options) =>
    compare({ ...options, agents: [a, b], against: fieldOf(flags), margin: flags.margin }),
  );
  if (flags.json) printJson(comparison);
  else printComparison(comparison, flags.margin);
}

export function addCompare(program: Command): void {
  const command = program
    .command('compare')
    .description('tell whether A is better than B against a field of opponents, in as few games as will do')
    .argument('<A>', `the new version: ${AGENT_KINDS}`)
    .argument('<B>', 'the old version');
  const deals = { help: 'the most deals against each opponent', count: 20_000 };
  addArenaFlags(addFieldFlags(command), deals)
    .option('--margin <share>', 'a difference in win share that is too small to matter', decimal, 0.01)
    .action(run);
}
