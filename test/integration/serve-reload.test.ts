import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { scratch } from '../cli.js';
import { PATIENT, POOR, POSITION as position, serve, writeModel } from '../serve/fixtures.js';

async function servedModel() {
  const folder = join(scratch(), 'model');
  const first = writeModel(folder, 0.2);
  const server = await serve({ models: { me: folder } });
  /** A search runs in a thread. With so few playouts, it keeps its model's move. */
  async function ask(agent = 'me') {
    const { status, headers, body } = await server.post('/v1/act', { position, agent });
    expect(status).toBe(200);
    return `${headers.get('model-checksum')} ${body.action}`;
  }
  const refusals = () => server.log.filter(({ reason }) => reason);
  return { folder, first, ask, refusals };
}

describe.concurrent("a model's folder", () => {
  it('is reloaded with no request dropped, in the threads too', async () => {
    const { folder, first, ask } = await servedModel();
    expect(await ask('me+search:1')).toBe(`${first} pass`);
    const second = writeModel(folder, 0.9);
    for (let answer = await ask(); answer !== `${second} take`; answer = await ask()) {
      expect(answer).toBe(`${first} pass`);
    }
    expect(await ask('me+search:1')).toBe(`${second} take`);
  });

  it('keeps the suffixes of its name', async () => {
    const folder = scratch();
    writeModel(folder, 0.2);
    const { post } = await serve({ models: { me: `${folder}+anyrules` } });
    const second = writeModel(folder, 0.9);
    await vi.waitFor(async () => {
      const { status, headers } = await post('/v1/act', { position: POOR });
      expect([status, headers.get('model-checksum')]).toEqual([200, second]);
    }, PATIENT);
  });

  it.each<[string, (folder: string) => void, string]>([
    ['its model.json', (folder) => writeFileSync(join(folder, 'model.json'), '{'), 'not valid JSON'],
    ['its weights', (folder) => writeFileSync(join(folder, 'weights-0.2.bin'), 'x'), 'have 1 bytes'],
    ['its finite outputs', (folder) => writeModel(folder, 0.5, /./), 'not finite'],
    ['everything', (folder) => rmSync(folder, { recursive: true }), 'no such file'],
  ])('keeps the old model when it loses %s, until it is replaced', async (what, damage, reason) => {
    const { folder, first, ask, refusals } = await servedModel();
    damage(folder);
    await vi.waitFor(
      () => expect(refusals()).toMatchObject([{ agent: 'me', reason: expect.stringContaining(reason) }]),
      PATIENT,
    );
    // A thread that starts now must not need the folder either.
    expect(await ask(what === 'everything' ? 'me+search:1' : 'me')).toBe(`${first} pass`);

    const second = writeModel(`${folder}-new`, 0.9);
    rmSync(folder, { recursive: true, force: true });
    renameSync(`${folder}-new`, folder);
    await vi.waitFor(async () => expect(await ask()).toBe(`${second} take`), PATIENT);
  });
});
