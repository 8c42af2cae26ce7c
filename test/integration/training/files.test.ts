import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { pack, unpack } from '../../../io/msgpack.js';
import { checksumOf } from '../../../models/model.js';
import { readCheckpoint } from '../../../training/run/checkpoint.js';
import { train } from '../../../training/train.js';
import { scratch } from '../../cli.js';
import { tiny } from '../../training/tiny.js';

const AT_ONCE = { workers: 1, signal: AbortSignal.abort() };
const BOT = `export default () => 'take';`;
const SOURCES = {
  'encoder.mjs': `export default { name: 'odd', features: { odd: [0, 1] }, encode: ({ card }) => [card % 2] };`,
  'reward.mjs': 'export default () => 0;',
  'teacher.mjs': BOT,
  'bot.mjs': `export { default } from './helper.mjs';`,
  'helper.mjs': BOT,
  'judge.mjs': BOT,
};
const PARTS = {
  encoder: 'encoder.mjs',
  reward: 'reward.mjs',
  teacher: './teacher.mjs',
  league: { members: ['bot.mjs'] },
  evaluation: { against: ['judge.mjs'] },
};

const edit = (path: string) => writeFileSync(path, '// edited', { flag: 'a' });

/** The folders from which a run takes its files, once it has been resumed. */
async function foldersOf(resume: string) {
  await train({ resume, ...AT_ONCE });
  const { files, members, judges, teacher } = (await readCheckpoint(resume)).state;
  const paths = [...files, ...members, ...judges, teacher].map(({ path }) => path);
  return [...new Set(paths.map((path) => join(path, '..')))];
}

describe("a run with the user's files", () => {
  let [home, project, other, run] = ['', '', '', ''];
  beforeEach(async () => {
    const cwd = process.cwd();
    onTestFinished(() => process.chdir(cwd));
    process.chdir(scratch());
    home = process.cwd();
    [project, other, run] = ['project', 'other', 'project/run'].map((name) => join(home, name));
    mkdirSync(project);
    for (const [name, source] of Object.entries(SOURCES)) writeFileSync(join(project, name), source);
    process.chdir(project);
    await tiny({ ...PARTS, out: 'run', ...AT_ONCE });
    process.chdir(home);
  });

  it('resumes from anywhere, and follows its project', async () => {
    expect(await foldersOf(run)).toEqual([project]);
    renameSync(project, other);
    expect(await foldersOf('other/run')).toEqual([other]);
  });

  it("takes a copied project's own files, and refuses an edit to those", async () => {
    for (const copy of [other, 'edited']) cpSync(project, copy, { recursive: true });
    expect(await foldersOf('other/run')).toEqual([other]);
    edit('edited/bot.mjs');
    await expect(foldersOf('edited/run')).rejects.toThrow(`restore ${join(home, 'edited', 'bot.mjs')}`);
  });

  it('keeps its files when it is moved alone, even beside others of the same names', async () => {
    mkdirSync(other);
    writeFileSync('other/bot.mjs', BOT);
    renameSync(run, 'other/run');
    expect(await foldersOf('other/run')).toEqual([project]);
  });

  it('refuses each file that has changed or gone', async () => {
    for (const [name, source] of Object.entries(SOURCES)) {
      const path = join(project, name);
      const refusal = `${name.replace('helper', 'bot')} is missing, or is not the file`;
      for (const change of [edit, rmSync]) {
        change(path);
        await expect(foldersOf(run)).rejects.toThrow(refusal);
      }
      writeFileSync(path, source);
    }
  });

  it("holds a program to the files that it reads, and not to its log, even an earlier run's", async () => {
    process.chdir(project);
    writeFileSync('moves.log', 'earlier\n');
    writeFileSync('answer.txt', 'take');
    writeFileSync(
      'program.cjs',
      `const [fs, [answer, log]] = [require('fs'), process.argv.slice(2)];
       require('readline').createInterface(process.stdin).on('line', () => {
         fs.appendFileSync(log, 'moved\\n');
         console.log(fs.readFileSync(answer, 'utf8'));
       });`,
    );
    const members = [`exec:"${process.execPath}" program.cjs answer.txt moves.log`];
    const resumed = { resume: 'logged', ...AT_ONCE };
    await tiny({ league: { members }, out: 'logged', ...AT_ONCE });
    for (const change of [edit, rmSync]) {
      change('moves.log');
      await train(resumed);
    }
    edit('answer.txt');
    await expect(train(resumed)).rejects.toThrow('is not the file that the run began with');
  });

  it('is found in its renamed project from a checkpoint of version 3, which named agents by their paths', async () => {
    const file = join(run, 'checkpoint.msgpack');
    const { state, logs, format, checksum } = unpack(readFileSync(file));
    const named = ({ path }) => ({ name: path, model: null });
    const { path, digests } = state.files.find(({ name }) => name === 'reward.mjs');
    Object.assign(state, {
      files: undefined,
      rewardFile: { path, digest: digests['reward.mjs'] },
      members: state.members.map(named),
      judges: state.judges.map(named),
      teacher: named(state.teacher),
    });
    const bytes = pack({ format, formatVersion: 3, logs, state, checksum });
    bytes.write(checksumOf(bytes.subarray(0, -checksum.length)), bytes.length - checksum.length);
    writeFileSync(file, bytes);

    renameSync(project, other);
    process.chdir(other);
    expect(await foldersOf('run')).toEqual([other]);
    edit('bot.mjs');
    await expect(foldersOf('run')).rejects.toThrow('is not the file that the run began with');
  });
});

it('a run is evaluated against the members of the benchmark', async () => {
  const { folder } = await tiny({ evaluation: { against: ['benchmark-1'] }, ...AT_ONCE });
  const names = (await readCheckpoint(folder)).state.judges.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['threshold:10', 'champion-2']));
});

it('a member in a folder named as if it searched is still the plain model in the checkpoint', async () => {
  const member = join(scratch(), 'ppo+search');
  await tiny({ out: member, ...AT_ONCE });
  const { folder } = await tiny({ league: { members: [member, `${member}/+search:4`] }, ...AT_ONCE });
  const { members } = (await readCheckpoint(folder)).state;
  expect(members.map(({ search }) => search)).toEqual([undefined, { playouts: 4 }]);
});
