import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../../io/package-files.js';
import { isSweep, LEVELS, trainingOrder } from '../../scripts/recipes.mjs';
import { planRuns } from '../../training/experiments/plan.js';
import { gatherConfig } from '../../training/settings.js';

const stage = (name) => `models/recipes/stages/${name}.yaml`;
const levels = LEVELS.map((level) => `models/recipes/${level}.yaml`);
const stages = readdirSync(packageFile('models', 'recipes', 'stages')).map(
  (file) => `models/recipes/stages/${file}`,
);

describe('the recipes of the shipped models', () => {
  it.each([...levels, ...stages])('hold valid settings in %s', async (recipe) => {
    const path = packageFile(recipe);
    const config = isSweep(recipe)
      ? (await planRuns(parse(readFileSync(path, 'utf8')), recipe))[0].config
      : await gatherConfig({ config: path }, {});
    expect(config.rules).toContain('standard');
  });

  it('need every stage, and no other', () => {
    expect(new Set(levels.flatMap(trainingOrder))).toEqual(new Set([...levels, ...stages]));
  });

  it('are trained after the stages that they or their teachers name', () => {
    const order = trainingOrder('models/recipes/champion.yaml');
    const chain = ['veteran-1', 'diplomat', 'three-seats'].map(stage);
    expect(order.filter((recipe) => chain.includes(recipe))).toEqual(chain);
    expect(order.at(-1)).toBe('models/recipes/champion.yaml');
  });
});
