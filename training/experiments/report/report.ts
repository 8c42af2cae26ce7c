import { mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { codeOf, InputError, messageOf } from '../../../input/errors.js';
import { validate } from '../../../input/validate.js';
import { replaceFile } from '../../../io/atomic-file.js';
import { groupRuns } from './groups.js';
import { readRuns } from './runs.js';
import { standingsOf } from './standings.js';

/** Which runs to report on, and where the page goes. */
export interface ReportOptions {
  /** Folders of runs, of sweeps, or above either. The runs may be in progress. */
  runs: readonly string[];
  /** The file to write. It may replace an earlier report, but nothing else. Default `report.html`. */
  out?: string;
}

const optionsSchema = z.strictObject({
  runs: z.array(z.string().min(1)).min(1).readonly(),
  out: z.string().min(1).default('report.html'),
}) satisfies z.ZodType<unknown, ReportOptions>;

/** Every report starts so, which is how one is told from a file that must not be replaced. */
const OPENING =
  '<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="nothanks report">\n';

async function checkReplaceable(path: string): Promise<void> {
  let start: string;
  try {
    const file = await open(path);
    const { buffer, bytesRead } = await file.read().finally(() => file.close());
    start = buffer.toString('utf8', 0, bytesRead);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return;
    throw new InputError(
      `cannot write ${path}: ${codeOf(error) === 'EISDIR' ? 'it is a folder' : messageOf(error)}`,
    );
  }
  if (start !== '' && !start.startsWith(OPENING))
    throw new InputError(`${path} exists and is not a report: choose another file`);
}

/**
 * Writes one self-contained HTML page about some runs: their results, learning curves, settings and policies.
 * Runs that differ only in their seeds are shown together. Gives the path of the page.
 */
export async function report(options: ReportOptions): Promise<{ file: string }> {
  const { runs, out } = validate(optionsSchema, options, 'options');
  await checkReplaceable(out);
  const groups = groupRuns(await readRuns(runs));
  // The chart library is slow to load, and nothing else needs it.
  const { renderPage } = await import('./page.js');
  const page = renderPage(OPENING, groups, await standingsOf(groups));
  await mkdir(dirname(out), { recursive: true });
  await replaceFile(out, page);
  return { file: out };
}
