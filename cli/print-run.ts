import { evaluate } from '../arena/evaluate.js';
import { Game } from '../env/game.js';
import { compact } from '../input/count.js';
import { firstTable } from '../training/config.js';
import type { TrainResult } from '../training/run/loop.js';
import { printStandings } from './print-standings.js';
import { percent, plain, shellWord } from './print.js';
import { ownCommand } from './watch-training.js';

/** Prints how a finished run does against the baselines, and the commands that put it to use. */
export async function printRun({ folder, config, steps }: TrainResult, workers?: number): Promise<void> {
  const table = firstTable(config);
  const { results } = await evaluate({
    agent: folder,
    ...table,
    hiddenChips: config.hiddenChips,
    deals: 500,
    workers,
  });
  console.log(`Saved in ${plain(folder)} after ${compact(steps)} steps.`);
  console.log(
    `Alone against copies of each baseline, where an equal share is ${percent(1 / table.players)}:`,
  );
  printStandings('opponent', results);

  const { history: _, ...position } = Game.deal({ ...table, seed: 1 }).position();
  console.log(`Serve it:\n  ${ownCommand()} serve --model ${shellWord(`me=${folder}`)}`);
  console.log(
    `Ask it for a move:\n  curl http://127.0.0.1:8080/v1/act -d ${shellWord(JSON.stringify({ position }))}`,
  );
}
