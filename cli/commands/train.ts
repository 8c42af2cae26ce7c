import { type Command, Option } from 'commander';
import type { TrainOptions } from '../../training/train.js';
import { commaList, readRulesFlag, seedNumber, wholeNumber, workersFlag } from '../flags.js';

type Flags = Omit<TrainOptions, 'rules'> & { rules?: string };

async function run({ rules, ...flags }: Flags): Promise<void> {
  const { train } = await import('../../training/train.js');
  const { printRun, watchTraining } = await import('../print-run.js');
  const variants = rules === undefined ? undefined : await Promise.all(commaList(rules).map(readRulesFlag));
  const result = await watchTraining((controls) => train({ ...flags, rules: variants, ...controls }));
  await printRun(result, flags.workers);
}

export function backendFlag(): Option {
  return new Option('--backend <name>', 'what the run is computed on (default: wasm)').choices([
    'wasm',
    'tensorflow',
    'webgpu',
  ]);
}

// No flag has a default of its own, since a flag that is given overrides the config file.
export function addTrain(program: Command): void {
  program
    .command('train')
    .description('train an agent with PPO against a league of opponents')
    .option('--players <counts>', 'table sizes, 3 to 7, separated by commas (default: 3)', (text) =>
      commaList(text).map(wholeNumber),
    )
    .option(
      '--rules <names|files>',
      'standard, tactical, short or files, separated by commas (default: standard)',
    )
    .option('--steps <count>', 'decisions to play in all (default: 14M)', wholeNumber)
    .option('--seed <number>', 'the same seed gives the same weights (default: 1)', seedNumber)
    .addOption(workersFlag())
    .addOption(backendFlag())
    .option('--preset <name>', 'default, quick, strong, all-tables or self-play')
    .option('--config <file>', 'settings as JSON or YAML; flags override them')
    .option('--network <file>', 'a module whose default export makes the tfjs model to train')
    .option('--loss <file>', 'a module whose default export gives terms of the loss')
    .option('--teacher <agent>', 'imitate this agent in the positions that the learner meets')
    .option('--start <model>', 'fine-tune this model instead of starting from nothing')
    .option('--out <folder>', 'a new or empty folder (default: a new one under runs/)')
    .option('--resume <folder>', 'continue a run; with --steps, extend it')
    .option('--save-every <seconds>', 'time between saves, at most 30 (default: 15)', wholeNumber)
    .action(run);
}
