import type { Command } from 'commander';
import { jsonFlag, wholeNumber } from '../flags.js';

async function run(file: string, flags: { game: number; json?: boolean }): Promise<void> {
  const { movesOf } = await import('../../arena/records/format.js');
  const { findRecord } = await import('../../arena/records/reader.js');
  const { printRecord } = await import('../print-games.js');
  const { printJson } = await import('../print.js');
  const record = await findRecord(file, flags.game);
  if (flags.json) printJson({ ...record, moves: movesOf(record) });
  else printRecord(record, flags.game);
}

export function addReplay(program: Command): void {
  program
    .command('replay')
    .description('print a recorded game, move by move')
    .argument('<file>', 'a file that --record wrote')
    .option('--game <number>', 'which game, counting from 1', wholeNumber, 1)
    .addOption(jsonFlag())
    .action(run);
}
