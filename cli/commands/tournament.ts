import type { Command } from 'commander';
import { addArenaFlags, AGENT_KINDS, type ArenaFlags, withArenaOptions } from '../arena-flags.js';

async function run(agents: string[], flags: ArenaFlags): Promise<void> {
  const { tournament } = await import('../../arena/tournament.js');
  const { printTournament } = await import('../print-standings.js');
  const { printJson, say, shellWord } = await import('../print.js');
  const result = await withArenaOptions(flags, (options) => tournament({ ...options, agents }));
  if (flags.json) return printJson(result);
  printTournament(result, flags.players ?? 3);
  const pair = agents.length === 2 ? agents.map(shellWord).join(' ') : 'A B';
  say(
    '',
    'These figures hold only among these agents. To learn which of two is better against others, run:',
    `  nothanks compare ${pair}`,
  );
}

export function addTournament(program: Command): void {
  const command = program
    .command('tournament')
    .description('rate agents at mixed tables, and play each against copies of every other')
    .argument('<agents...>', `two or more, each ${AGENT_KINDS}`);
  addArenaFlags(command).action(run);
}
