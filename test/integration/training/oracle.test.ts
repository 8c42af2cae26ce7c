import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { loadPolicyAgent } from '../../../agents/external/load.js';
import { Solver } from '../../../agents/solver/solver.js';
import { decide } from '../../../env/agent.js';
import { Game } from '../../../env/game.js';
import { Random } from '../../../env/random.js';
import { packageFile } from '../../../io/package-files.js';
import { train } from '../../../training/train.js';
import { scratch } from '../../cli.js';

const rules = { minCard: 3, maxCard: 8, removed: 2, chips: 2 };
const solver = new Solver('win');

/** The win share that the agent's moves give away in a game against two exact players, by the solver's values. */
async function regretOf(name: string) {
  const { policy } = await loadPolicyAgent(name);
  const random = new Random(1);
  let regret = 0;
  for (let seed = 0; seed < 600; seed++) {
    const game = Game.deal({ rules, seed });
    while (!game.over) {
      const take = decide(game.player === 0 ? policy : solver, game.table, random);
      const values = solver.solve(game.table);
      if (game.player === 0 && values.pass) {
        regret += Math.max(values.take[0], values.pass[0]) - (take ? values.take : values.pass)[0];
      }
      game.move(take);
    }
  }
  return regret / 600;
}

it('comes close to exact play on a tiny deck', async () => {
  // Against two exact players, no policy can do better than exact play, so that is what training should find.
  const exact = join(scratch(), 'exact.mjs');
  const built = (file: string) => JSON.stringify(pathToFileURL(packageFile('dist', file)));
  writeFileSync(
    exact,
    `import { Solver } from ${built('agents/solver/solver.js')};
     import { PolicyAgent } from ${built('env/agent.js')};
     const agent = new PolicyAgent('exact', new Solver('win'));
     export default (position, random) => agent.act(position, random);`,
  );
  const { folder } = await train({
    rules,
    steps: '600k',
    encoder: 'derived',
    league: { selfPlay: 0, scripted: 0, snapshots: 0, members: [exact] },
    // Muon would spend longer on each of these small minibatches than their gradient takes.
    ppo: { games: 64, horizon: 32, shards: 1, entropy: 0.2, optimizer: 'adam', learningRate: 6e-3 },
    workers: 1,
    out: scratch(),
  });
  const bots = await Promise.all(['random', 'advice', 'threshold:0', 'threshold:2'].map(regretOf));
  expect(Math.min(...bots)).toBeGreaterThan(0.08);
  expect(await regretOf(folder)).toBeLessThan(0.03);
});
