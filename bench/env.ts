// Steps a second of the environments on one core, in self-play, with every observation written.
import { MultiAgentEnv, VectorEnv, type VectorEnvOptions } from '../env/index.js';
import { Random } from '../env/random.js';
import { compact, rates, type Work } from './measure.js';

const GAMES = 1024;
const STEPS = 2 ** 19;
// About the share of takes in a game between good players.
const TAKE_CHANCE = 0.2;

const random = new Random(1);

function batched({ numEnvs = GAMES, ...options }: Partial<VectorEnvOptions>): Work {
  const env = new VectorEnv({ numEnvs, selfPlay: true, reuseBuffers: true, ...options });
  const actions = Array.from({ length: STEPS / numEnvs }, () =>
    new Uint8Array(numEnvs).map(() => +random.chance(TAKE_CHANCE)),
  );
  env.reset({ seed: 1 });
  return () => {
    for (const row of actions) env.step(row);
    return actions.length * numEnvs;
  };
}

function oneByOne(): Work {
  const env = new MultiAgentEnv();
  return () => {
    let steps = 0;
    while (steps < 50_000) {
      for (let [canPass, canTake] = env.reset().actionMask; canTake;) {
        steps += canPass;
        [canPass, canTake] = env.step(+(!canPass || random.chance(TAKE_CHANCE))).actionMask;
      }
    }
    return steps;
  };
}

const BASELINE = 'MultiAgentEnv, planes, one game at a time';
const results = await rates({
  [BASELINE]: oneByOne(),
  'VectorEnv, planes': batched({ observation: 'planes' }),
  'VectorEnv, derived': batched({ observation: 'derived' }),
  'VectorEnv, habits': batched({ observation: 'habits' }),
  'VectorEnv, profiles, series of 6': batched({ observation: 'profiles', series: 6 }),
  'VectorEnv, planes, fresh arrays': batched({ reuseBuffers: false }),
});
// One after another, since a large batch slows the garbage collector down for all.
for (const numEnvs of [6553, 65_536]) {
  for (const reuseBuffers of [true, false]) {
    const name = `${numEnvs} games, planes${reuseBuffers ? '' : ', fresh arrays'}`;
    Object.assign(results, await rates({ [name]: batched({ numEnvs, reuseBuffers }) }));
  }
}
for (const [name, rate] of Object.entries<number>(results)) {
  const ratio = (rate / results[BASELINE]).toFixed(1);
  console.log(`${name.padEnd(42)} ${compact(rate).padStart(6)} steps/s ${ratio.padStart(6)}×`);
}
