// What the GPU backend does without a GPU. test/integration/gpu/ runs its shaders.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ENCODER_NAMES, encoderSpecFor } from '../../env/encoders/index.js';
import { resolveRules } from '../../env/rules.js';
import { slotsOf } from '../../training/gpu/features.js';
import { train } from '../../training/train.js';
import { scratch } from '../cli.js';

function moduleWith(name: string, code: string) {
  const path = join(scratch(), name);
  writeFileSync(path, code);
  return path;
}

describe('the webgpu backend', () => {
  const bot = moduleWith('bot.mjs', "export default () => 'take';");
  const reward = moduleWith('reward.mjs', 'export default () => 0;');
  const encoder = moduleWith(
    'encoder.mjs',
    "export default { name: 'mine', features: { one: [0, 1] }, encode: () => [1] };",
  );

  it.each([
    ['a bot of your own', { league: { members: [bot] } }, /the agent ".*bot\.mjs"/],
    ['a searching bot', { league: { members: ['mcts:10'] } }, /the agent "mcts:10"/],
    ['a searching teacher', { teacher: 'champion+search' }, /the agent "champion\+search"/],
    ['a reward of your own', { reward }, /the reward ".*reward\.mjs"/],
    [
      'a loss of your own',
      { loss: moduleWith('loss.mjs', 'export default () => ({});') },
      /the loss ".*loss\.mjs"/,
    ],
    ['an encoder of your own', { encoder }, /the encoder "mine"/],
  ])('refuses %s by name, and makes no folder', async (_, settings, name) => {
    const out = join(scratch(), 'run');
    const error = await train({ ...settings, backend: 'webgpu', out }).catch((thrown) => thrown);
    expect(error.name).toBe('InputError');
    expect(error.message).toMatch(/^the webgpu backend cannot run /);
    expect(error.message).toMatch(name);
    expect(existsSync(out)).toBe(false);
  });

  it.each(ENCODER_NAMES)('knows the newest version of the encoder %s', (name) => {
    const spec = encoderSpecFor(name, [resolveRules(7, { minCard: 1, maxCard: 60 })]);
    // The shaders find features by name. One whose meaning changes in a new version needs a slot of its own.
    expect(spec.version).toBe(1);
    expect(() => slotsOf(spec)).not.toThrow();
  });
});
