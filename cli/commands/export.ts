import type { Command } from 'commander';
import { InputError } from '../../input/errors.js';

interface Flags {
  site?: string;
  onnx?: string;
  overwrite?: boolean;
}

async function exportSite(folder: string, overwrite = false): Promise<string> {
  const { writeSite } = await import('../../play/site.js');
  await writeSite(folder, overwrite);
  return `Wrote the page to ${folder}. Put the folder on any web host: it needs no other server.`;
}

async function exportOnnx(model: string, file: string, overwrite = false): Promise<string> {
  const { isOwnOnnx, onnxOf } = await import('../../models/onnx.js');
  const { modelFolder, openModel } = await import('../../models/files/load.js');
  const { checkReplaceable, replaceFile } = await import('../../io/atomic-file.js');
  if (!overwrite) await checkReplaceable(file, 'an earlier export', isOwnOnnx);
  await replaceFile(file, onnxOf(await openModel(modelFolder(model))));
  return `Wrote ${file}.`;
}

function write(model: string | undefined, { site, onnx, overwrite }: Flags): Promise<string> {
  if (site !== undefined && model === undefined && onnx === undefined) return exportSite(site, overwrite);
  if (site === undefined && model !== undefined && onnx !== undefined)
    return exportOnnx(model, onnx, overwrite);
  throw new InputError('expected either "export --site DIR" or "export MODEL --onnx FILE"');
}

async function run(model: string | undefined, flags: Flags): Promise<void> {
  const { say } = await import('../print.js');
  say(await write(model, flags));
}

export function addExport(program: Command): void {
  program
    .command('export')
    .description('write the page as a static site, or a model as ONNX')
    .argument('[model]', "for --onnx: a shipped opponent, or a model's folder")
    .option(
      '--site <dir>',
      'write the page as static files, which play and advise with no server and no network',
    )
    .option('--onnx <file>', 'write the model as ONNX')
    .option('--overwrite', 'also replace what an earlier export did not write')
    .action(run);
}
