import { dirname } from 'node:path';
import * as z from 'zod';
import { validate } from '../../input/validate.js';
import { checkReplaceable, makeFolder, replaceFile } from '../../io/atomic-file.js';
import { groupRuns, readRuns } from './runs.js';
import { standingsOf } from './standings.js';

/** Which runs to report on, and where the page goes. */
export interface ReportOptions {
  /** Folders of runs, of sweeps, or above either. The runs may be in progress. */
  runs: readonly string[];
  /** The file to write. Default `report.html`. */
  out?: string;
  /** Whether it may replace a file that is not an earlier report. Default false. */
  overwrite?: boolean;
}

const optionsSchema = z.strictObject({
  runs: z.array(z.string().min(1)).min(1).readonly(),
  out: z.string().min(1).default('report.html'),
  overwrite: z.boolean().default(false),
}) satisfies z.ZodType<unknown, ReportOptions>;

/** Every report starts so, which is how one is told from a file that must not be replaced. */
const OPENING =
  '<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="nothanks report">\n';

/**
 * Writes one self-contained HTML page about some runs: their results, learning curves, settings and policies.
 * Runs that differ only in their seeds are shown together. Gives the path of the page.
 */
export async function report(options: ReportOptions): Promise<{ file: string }> {
  const { runs, out, overwrite } = validate(optionsSchema, options, 'options');
  if (!overwrite)
    await checkReplaceable(out, 'a report', (head) => head.length === 0 || String(head).startsWith(OPENING));
  const groups = groupRuns(await readRuns(runs));
  // The chart library is slow to load, and nothing else needs it.
  const { renderPage } = await import('./page.js');
  const page = renderPage(OPENING, groups, await standingsOf(groups));
  await makeFolder(dirname(out));
  await replaceFile(out, page);
  return { file: out };
}
