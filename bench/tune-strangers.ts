// `npm run bench -- tune-strangers`: finds the constants of agents/strangers.ts again, in a few minutes.
// Each family is improved in turn by an evolution strategy, at tables of the strangers as they have lately been.
// No network plays. Each table size starts from the constants of the size below.
import { type Rule, RULES } from '../agents/strangers.js';
import { Game } from '../env/game.js';
import { Random } from '../env/random.js';
import { margin } from '../env/gym/reward-tracker.js';
import { MAX_PLAYERS, MIN_PLAYERS, resolveRules } from '../env/rules.js';

type Family = keyof typeof RULES;

interface Player {
  readonly rule: Rule;
  readonly constants: readonly number[];
}

/** First guesses, each with how far to vary it. */
const GUESSES: Record<Family, { constants: number[]; steps: number[] }> = {
  linear: {
    constants: [0.1, 1.3, 1.5, 1.5, 0.2, -0.2, 0, 0.5, 0, 0, -0.2, -1, 0],
    steps: [0.15, 0.2, 0.3, 0.6, 0.25, 0.12, 0.08, 0.2, 0.2, 0.2, 0.1, 0.25, 0.25],
  },
  utility: {
    constants: [0.7, 1, 0.5, 0.3, 0.3, 1, 0.3, 0],
    steps: [0.2, 0.25, 0.2, 0.08, 0.1, 0.3, 0.2, 0.1],
  },
  milker: {
    constants: [0.25, 0.3, 0.08, 0.5, 0.25, 0.3, 0.08, 1],
    steps: [0.03, 0.08, 0.03, 0.4, 0.04, 0.08, 0.03, 0.15],
  },
  counter: {
    constants: [0.6, 0.8, 0.3, 0.1, 0.8, 0.8, 0.3, 0],
    steps: [0.2, 0.15, 0.08, 0.1, 0.25, 0.2, 0.1, 0.15],
  },
  climber: {
    constants: [1.3, 1.3, 0, -0.7, 0.1, 1.5, 0, 3, 0.3],
    steps: [0.2, 0.25, 0.2, 0.3, 0.1, 0.5, 0.15, 0.4, 0.08],
  },
};

const FAMILIES = Object.keys(RULES) as Family[];
const TRIALS = 12;
const DEALS = 200;
/** How many generations back an opponent may be from, which keeps the strangers from chasing each other in circles. */
const MEMORY = 15;

/** What `player` gets from the deals of a generation: its wins, and a little for its margin, which is less noisy. */
function fitness(player: Player, field: readonly Player[], game: Game, generation: number): number {
  const { table } = game;
  const random = new Random(generation, 'league', table.players);
  let sum = 0;
  for (let deal = 0; deal < DEALS; deal++) {
    game.redeal(table.rules, random);
    const seats = Array.from({ length: table.players }, (_, seat) => (seat ? random.pick(field) : player));
    while (!table.over) {
      const { rule, constants } = seats[table.player];
      game.move(table.forced || rule(table, constants));
    }
    sum += table.winShare(0) + margin(table, 0) / 100;
  }
  return sum;
}

const random = new Random(1);
const present = FAMILIES.map((family) => ({ rule: RULES[family], constants: GUESSES[family].constants }));
const found = FAMILIES.map((): number[][] => []);

for (let players = MIN_PLAYERS; players <= MAX_PLAYERS; players++) {
  const game = new Game(resolveRules(players));
  const generations = players === MIN_PLAYERS ? 100 : 30;
  let field: Player[] = [];
  for (let generation = 0; generation < generations; generation++) {
    field = [...field, ...present].slice(-MEMORY * present.length);
    const rate = 1.5 - generation / generations;
    FAMILIES.forEach((family, index) => {
      const { rule, constants } = present[index];
      const trials = Array.from({ length: TRIALS }, (_, trial) => {
        const step = GUESSES[family].steps.map((size) => size * random.between(-1.5, 1.5));
        const [forth, back] = [1, -1].map((sign) => {
          const varied = constants.map((constant, at) => constant + sign * step[at]);
          return fitness({ rule, constants: varied }, field, game, generation * TRIALS + trial);
        });
        return { step, gain: forth - back };
      });
      const scale = rate / Math.sqrt(TRIALS) / Math.hypot(...trials.map(({ gain }) => gain));
      const moved = constants.map((constant, at) =>
        trials.reduce((sum, { step, gain }) => sum + scale * gain * step[at], constant),
      );
      present[index] = { rule, constants: moved };
    });
  }
  present.forEach(({ constants }, index) => found[index].push(constants.map((one) => +one.toFixed(2))));
}
FAMILIES.forEach((family, index) => console.log(`${family}: ${JSON.stringify(found[index])},`));
