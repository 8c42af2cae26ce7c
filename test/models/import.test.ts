import { cpSync, existsSync, rmSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadModelAgent, saveModel } from '../../agents/external/models.js';
import { evaluate } from '../../arena/evaluate.js';
import { packageFile } from '../../io/package-files.js';

import { loadEncoder, openModel } from '../../models/files/load.js';
import { scratch } from '../cli.js';
import { tiny } from '../training/tiny.js';

const position = { card: 26, tokens: 3, player: 0, hands: [[22], [17], []], chips: [10, 12, 8] };

/** Of the 73 `derived` inputs it reads only the own price / 16, and takes at a price of up to 5. */
const thresholdLayers = [
  { kernel: new Float32Array(73).fill(16, 21, 22), bias: [100] },
  { kernel: [1, 0], bias: [0, 105.5] },
];

test('a network from elsewhere plays as its weights say', async () => {
  const folder = join(scratch(), 'new', 'model');
  await saveModel(folder, { layers: thresholdLayers, observation: 'derived' });
  const match = { against: ['advice'], deals: 30, workers: 1 };
  expect((await evaluate({ agent: folder, ...match })).results).toEqual(
    (await evaluate({ agent: 'threshold:5', ...match })).results,
  );
  const { probabilities } = (await loadModelAgent(folder)).decide({ ...position, card: 8 });
  expect(probabilities.take).toBeCloseTo(1 / (1 + Math.exp(-0.5)), 6);
});

test.each([
  [
    { observation: 'habits' },
    'layer 1 takes 73 inputs, but the observation "habits" for 3 players gives 102',
  ],
  [{ layers: [thresholdLayers[0], { kernel: [1, 2], bias: [0] }] }, 'but the layer before it gives 1'],
  [{ layers: [{ kernel: [Number.NaN], bias: [0] }] }, 'options.layers[0].kernel[0] is NaN'],
  [{ winShares: true }, 'has 2 outputs, expected 7'],
])('a network that does not fit is refused: %j', async (change, message) => {
  const options = { layers: thresholdLayers, observation: 'derived', ...change };
  await expect(saveModel(scratch(), options as never)).rejects.toThrow(message);
});

test('opening a model runs no code that was not named, whatever its files say', async () => {
  const folder = scratch();
  cpSync(packageFile('test', 'fixtures', 'custom-model-v1'), folder, { recursive: true });
  const [file, trace, json] = ['encoder.mjs', 'ran', 'model.json'].map((name) => join(folder, name));
  const traced = `(await import('node:fs')).writeFileSync(${JSON.stringify(trace)}, '');`;
  writeFileSync(file, traced + readFileSync(file, 'utf8'));
  const described = JSON.parse(readFileSync(json, 'utf8'));
  described.userDefinedMetadata.config = { encoder: file };
  writeFileSync(json, JSON.stringify(described));

  expect((await openModel(folder)).sizes[0]).toBe(1);
  await expect(loadModelAgent(folder)).rejects.toThrow('needs the custom encoder "tokens": name its file');
  expect(existsSync(trace)).toBe(false);
  await loadEncoder(file);
  const agent = await loadModelAgent(folder);
  expect([agent.act(position), agent.act({ ...position, tokens: 6, chips: [7, 12, 8] })]).toEqual([
    'pass',
    'take',
  ]);
});

test('an encoder whose file has gone does not stop the threads of other models', async () => {
  const file = join(scratch(), 'gone.mjs');
  writeFileSync(file, "export default { name: 'gone', features: { one: [1, 1] }, encode: () => [1] };");
  await loadEncoder(file);
  rmSync(file);
  expect(await tiny({ steps: 1 })).toMatchObject({ finished: true });
});

test('a file that is no encoder is named', async () => {
  const file = join(scratch(), 'bot.mjs');
  await expect(loadEncoder(file)).rejects.toThrow(`cannot load the encoder ${file}: there is no such file`);
  writeFileSync(file, 'export default () => "take";');
  await expect(loadEncoder(file)).rejects.toThrow('encoder is a function, expected an object');
});
