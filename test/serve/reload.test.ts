import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { scratch } from '../cli.js';
import { PATIENT, POSITION as position, serve, writeModel } from './fixtures.js';

async function servedModel() {
  const folder = join(scratch(), 'model');
  const first = writeModel(folder, 0.2);
  const server = await serve({ models: { me: folder } });
  async function ask(route = '/v1/act') {
    const { status, headers, body } = await server.post(route, { position });
    expect(status).toBe(200);
    return `${headers.get('model-checksum')} ${body.action}`;
  }
  const refusals = () => server.log.filter(({ reason }) => reason);
  return { folder, first, ask, refusals };
}

describe.concurrent("a model's folder", () => {
  it('is reloaded with no request dropped, in the threads too', async () => {
    const { folder, first, ask } = await servedModel();
    expect(await ask('/v1/analyze')).toBe(`${first} pass`);
    const second = writeModel(folder, 0.9);
    for (let answer = await ask(); answer !== `${second} take`; answer = await ask()) {
      expect(answer).toBe(`${first} pass`);
    }
    expect(await ask('/v1/analyze')).toBe(`${second} take`);
  });

  it.each<[string, (folder: string) => void, string]>([
    ['model.json', (folder) => writeFileSync(join(folder, 'model.json'), '{'), 'not valid JSON'],
    ['weights', (folder) => writeFileSync(join(folder, 'weights-0.2.bin'), 'x'), 'have 1 bytes'],
    ['finite outputs', (folder) => writeModel(folder, 0.5, /./), 'not finite'],
    ['everything', (folder) => rmSync(folder, { recursive: true }), 'no such file'],
  ])('keeps the old model when it loses its %s, until it is replaced', async (what, damage, reason) => {
    const { folder, first, ask, refusals } = await servedModel();
    damage(folder);
    await vi.waitFor(
      () => expect(refusals()).toMatchObject([{ agent: 'me', reason: expect.stringContaining(reason) }]),
      PATIENT,
    );
    // A thread that starts now must not need the folder either.
    expect(await ask(what === 'everything' ? '/v1/analyze' : '/v1/act')).toBe(`${first} pass`);

    const second = writeModel(`${folder}-new`, 0.9);
    rmSync(folder, { recursive: true, force: true });
    renameSync(`${folder}-new`, folder);
    await vi.waitFor(async () => expect(await ask()).toBe(`${second} take`), PATIENT);
  });
});
