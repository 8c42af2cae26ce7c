import type { Command } from 'commander';
import { jsonFlag, wholeNumber } from '../flags.js';

async function run(file: string, flags: { game: number; json?: boolean }): Promise<void> {
  const { findRecord, movesOf } = await import('../../arena/records/replay.js');
  const { printRecord } = await import('../print-record.js');
  const { printJson } = await import('../print.js');
  const { record, games, warning } = await findRecord(file, flags.game);
  if (flags.json) printJson({ ...record, moves: movesOf(record) });
  else printRecord(record, `Game ${flags.game} of ${games}`);
  if (warning) console.error(`warning: ${warning}`);
}

export function addReplay(program: Command): void {
  program
    .command('replay')
    .description('print a recorded game, move by move')
    .argument('<file>', 'a file from "nothanks eval --record"')
    .option('--game <number>', 'which game, counting from 1', wholeNumber, 1)
    .addOption(jsonFlag())
    .action(run);
}
