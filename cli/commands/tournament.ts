import type { Command } from 'commander';
import { addArenaFlags, type ArenaFlags, withArenaOptions } from '../arena-flags.js';

async function run(agents: string[], flags: ArenaFlags): Promise<void> {
  const { tournament } = await import('../../arena/tournament.js');
  const { printTournament } = await import('../print-standings.js');
  const { printJson } = await import('../print.js');
  const result = await withArenaOptions(flags, (options) => tournament({ ...options, agents }));
  if (flags.json) printJson(result);
  else printTournament(result, flags.players);
}

export function addTournament(program: Command): void {
  const command = program
    .command('tournament')
    .description('rate agents at mixed tables, and play each against copies of every other')
    .argument('<agents...>', "two or more bots, shipped levels, models' folders, .js files or URLs");
  addArenaFlags(command).action(run);
}
