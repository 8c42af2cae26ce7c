// The tables of docs/observations.md are made here, from the encoders' declarations. `npx vitest run -u` rewrites them.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  createEncoder,
  ENCODER_NAMES,
  type EncoderName,
  encoderSpecFor,
} from '../../../env/encoders/index.js';
import { CUES } from '../../../env/profiles.js';
import { resolveRules } from '../../../env/rules.js';
import { packageFile } from '../../../io/package-files.js';

const featuresOf = (name: EncoderName, players = 3) =>
  createEncoder(encoderSpecFor(name, [resolveRules(players)])).features;

const CUE_WEIGHT = new RegExp(`^profileN\\.(${Object.keys(CUES).join('|')})$`);

const markdown = ([head, ...rows]: unknown[][]) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join('');

/** A row for each feature after those of `base`, at three players, with seats, cards and cues folded into N, C and CUE. */
function tableOf(name: EncoderName, base?: EncoderName) {
  const features = featuresOf(name)
    .map((feature, index) => ({
      ...feature,
      index,
      row: feature.name.replace(/\d\./, 'N.').replace(/\d+$/, 'C').replace(CUE_WEIGHT, 'profileN.CUE'),
    }))
    .slice(base ? featuresOf(base).length : 0);
  const rows = [...new Set(features.map(({ row }) => row))].map((row) => {
    const own = features.filter((feature) => feature.row === row);
    const starts = own.filter(({ index }, at) => own[at - 1]?.index !== index - 1);
    const span = own.length / starts.length - 1;
    const indices = starts.map(({ index }) => (span ? `${index}–${index + span}` : index));
    const secrecy = own[0].secret ? '**' : own.at(-1)!.secret ? '*' : '';
    return [indices.join(','), `\`${row}\`${secrecy.replaceAll('*', '†')}`, own[0].meaning];
  });
  return markdown([['index', 'name', 'value'], ...rows]);
}

test("the manual's tables are those of the declarations", async () => {
  const sizes = [3, 4, 5, 6, 7].map((players) => [
    players,
    ...ENCODER_NAMES.map((name) => featuresOf(name, players).length),
  ]);
  const tables = [
    markdown([['players', ...ENCODER_NAMES.map((name) => `\`${name}\``)], ...sizes]),
    tableOf('planes'),
    tableOf('derived'),
    tableOf('habits', 'derived'),
    markdown([['cue', 'value'], ...Object.entries(CUES).map(([cue, value]) => [`\`${cue}\``, value])]),
    tableOf('profiles', 'habits'),
    tableOf('combined', 'habits'),
  ];
  const path = packageFile('docs', 'observations.md');
  const page = readFileSync(path, 'utf8').replace(/^\| (players|index|cue) \|.*\n(\|.*\n)*/gm, () =>
    tables.shift()!,
  );
  expect(tables).toEqual([]);
  await expect(page).toMatchFileSnapshot(path);
});
