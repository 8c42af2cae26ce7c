import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { train } from '../../../training/train.js';
import { tiny } from '../tiny.js';

const AT_ONCE = { workers: 1, signal: AbortSignal.abort() };

async function runWith(edit: (text: string) => string) {
  const { folder } = await tiny(AT_ONCE);
  const path = join(folder, 'config.json');
  const text = edit(readFileSync(path, 'utf8'));
  writeFileSync(path, text);
  return { resume: folder, path, text };
}

describe("a resumed run's config.json", () => {
  it.each([
    [
      (text: string) => text.replace('30000', '50000').replace('"clip": 0.2', '"clip": 0.3'),
      '(steps 50000, not 30000; ppo.clip 0.3, not 0.2)',
    ],
    [(text: string) => text.replace('"clip"', '"clap"'), 'unknown key "clap"'],
    [(text: string) => text.slice(0, -20), 'not valid JSON'],
  ])('is refused once edited, and left alone (%#)', async (edit, message) => {
    const { resume, path, text } = await runWith(edit);
    await expect(train({ resume, ...AT_ONCE })).rejects.toThrow(message);
    expect(readFileSync(path, 'utf8')).toBe(text);
  });

  it('may be saved another way, or deleted', async () => {
    const { resume, path } = await runWith((text) => `\ufeff${text.replaceAll('\n', '\r\n')}`);
    await train({ resume, ...AT_ONCE });
    rmSync(path);
    await train({ resume, ...AT_ONCE });
    expect(existsSync(path)).toBe(true);
  });

  it('may already hold the steps that are asked for, and follows them', async () => {
    const { resume, path } = await runWith((text) => text.replace('30000', '50000'));
    for (const steps of [50_000, 60_000]) await train({ resume, steps, ...AT_ONCE });
    expect(JSON.parse(readFileSync(path, 'utf8')).steps).toBe(60_000);
  });
});
