import type { Command } from 'commander';

async function run(runs: string[], { out }: { out?: string }): Promise<void> {
  const { report } = await import('../../training/experiments/report/report.js');
  const { say } = await import('../print.js');
  say(`Wrote ${(await report({ runs, out })).file}.`);
}

export function addReport(program: Command): void {
  program
    .command('report')
    .description('draw runs and compare them, on one HTML page')
    .argument('<folders...>', 'runs, sweeps, or folders that hold them')
    .option('--out <file>', 'the page to write (default: report.html)')
    .action(run);
}
