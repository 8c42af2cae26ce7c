// Tunes the league's families by play among their own kind, and prints the constants for training/league/families.ts.
// By the cross-entropy method: each generation plays alone against copies of the mean of the one before.
import { Random } from '../env/random.js';
import { resolveRules } from '../env/rules.js';
import { Series } from '../env/series.js';
import { FAMILIES, type Family, traitsIn } from '../training/league/families.js';
import { Style } from '../agents/styles.js';

const [GENERATIONS, CANDIDATES, ELITE, DEALS] = [30, 24, 6, 400];

function winShare(candidate: Style, rival: Style, players: number, seed: number): number {
  const rules = resolveRules(players);
  const seats = Array.from({ length: players }, (_, seat) => (seat === 0 ? candidate : rival));
  const [series, deals] = [new Series(rules), new Random(seed, 'deal')];
  series.agentRandom.reseed(seed, 'agent');
  let won = 0;
  for (let deal = 0; deal < DEALS; deal++) {
    series.begin({ rules, seats, games: 1, temperature: 1 }, deals);
    series.deal(deals);
    series.playOn();
    won += series.game.table.winShare(0);
  }
  return won / DEALS;
}

function tune(family: Family, players: number): number[] {
  const random = new Random(players);
  let mean = FAMILIES[family].map(() => 0.3);
  for (let generation = 0; generation < GENERATIONS; generation++) {
    const spread = 0.5 - (0.35 * generation) / GENERATIONS;
    const rival = new Style(traitsIn(family, mean));
    const candidates = Array.from({ length: CANDIDATES }, () => {
      const genes = mean.map((gene) =>
        Math.max(0, Math.min(1, gene + spread * (random.next() - random.next()))),
      );
      return { genes, won: winShare(new Style(traitsIn(family, genes)), rival, players, generation) };
    });
    const elite = candidates.toSorted((a, b) => b.won - a.won).slice(0, ELITE);
    mean = mean.map((_, index) => elite.reduce((sum, { genes }) => sum + genes[index] / ELITE, 0));
  }
  return mean;
}

for (const family of Object.keys(FAMILIES) as Family[]) {
  const lists = [3, 5].map(
    (players) =>
      `[${tune(family, players)
        .map((gene) => +gene.toFixed(2))
        .join(', ')}]`,
  );
  console.log(`  ${family}: [${lists.join(', ')}],`);
}
