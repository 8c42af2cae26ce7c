import { once } from 'node:events';
import { connect } from 'node:net';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { runCli, scratch, startCli } from '../cli.js';
import { clientOf, listen, PATIENT, POSITION as position } from '../serve/fixtures.js';
import { freePort } from './redis.js';

async function started(args: string[], env?: object) {
  const run = startCli(['serve', ...args], { env: { PORT: '0', NOTHANKS_HOST: '', ...env } });
  onTestFinished(() => void run.child.kill('SIGKILL'));
  await vi.waitFor(() => expect(run.output.stdout, run.output.stderr).toContain('curl'), PATIENT);
  return { ...run, ...clientOf(/http:\S+/.exec(run.output.stdout)![0]) };
}

/** Sends `text` on a connection of its own. `reply` is all that comes back before the server closes it. */
async function sendRaw(url: string, text: string) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').setEncoding('utf8');
  const received = { text: '' };
  socket.on('data', (chunk) => (received.text += chunk)).on('error', () => {});
  await once(socket, 'connect');
  socket.write(text);
  return {
    socket,
    received,
    reply: new Promise<string>((resolve) => socket.on('close', () => resolve(received.text))),
  };
}

const body = JSON.stringify({ position, agent: 'threshold:23' });
const head = `POST /v1/act HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n`;

describe.skipIf(process.platform === 'win32')('nothanks serve', () => {
  it('listens on loopback, prints a request that works, and answers broken or slow clients', async () => {
    const { url, output, post, send } = await started([
      '--model',
      '7=advice',
      '--model',
      '3=random',
      '--request-timeout',
      '2',
      '--allow-host',
      'game.example',
    ]);
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    const [, path, example] = /curl http:\/\/[^/]+(\S+) -d '(.*)'/.exec(output.stdout)!;
    expect((await post(path, example)).body.action).toMatch(/^(pass|take)$/);
    expect((await send('/v1/agents')).body.default).toBe('7');

    const cases = [
      [head, 408],
      [`${head}\r\n{`, 408],
      ['hello\r\n\r\n', 400],
      [`${head}Cookie: ${'x'.repeat(20_000)}\r\n\r\n`, 431],
      ['GET / HTTP/1.0\r\nHost: game.example\r\n\r\n', 200],
      ['GET / HTTP/1.0\r\nHost: other.example\r\n\r\n', 403],
    ] as const;
    await Promise.all(
      cases.map(async ([text, status]) =>
        expect(await (await sendRaw(url, text)).reply).toMatch(`HTTP/1.1 ${status} `),
      ),
    );
  });

  it('finishes the request in flight when it is told to stop, and logs JSON throughout', async () => {
    const { url, child, output, done, send } = await started(['--request-timeout', '3600'], {
      NOTHANKS_TOKEN: 's3cret',
    });
    const unused = await sendRaw(url, '');
    const slow = await sendRaw(url, `${head}Authorization: Bearer s3cret\r\nExpect: 100-continue\r\n\r\n`);
    await vi.waitFor(() => expect(slow.received.text).toContain('100 Continue'), PATIENT);
    // Under npx, one Ctrl-C comes from the terminal and again from npm. Unlike signals of one kind, these never merge.
    child.kill('SIGINT');
    child.kill('SIGTERM');
    await vi.waitFor(() => expect(output.stderr).toContain('stopping'), PATIENT);
    await expect(send('/healthz')).rejects.toThrow('fetch failed');

    slow.socket.write(body);
    expect(await slow.reply).toMatch(/200 OK.*"action":"take"/s);
    expect(await unused.reply).toBe('');
    const { code, stdout, stderr } = await done;
    expect(code).toBe(0);
    expect(
      stderr
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).msg),
    ).toEqual(['listening', 'stopping', 'request', 'stopped']);
    expect(stdout).toContain('Bearer $NOTHANKS_TOKEN');
    expect(stdout + stderr).not.toContain('s3cret');
  });

  it('logs nothing of a request that a terminal would obey', async () => {
    const { output, post } = await started([]);
    await post('/v1/act', '\u202e\x9b');
    await vi.waitFor(() => expect(output.stderr).toContain('unreadable_body'), PATIENT);
    expect(output.stderr).toMatch(/^[ -~\n]+$/);
  });

  it('stops at once on a later signal', async () => {
    const { url, child, output, done } = await started(['--request-timeout', '3600']);
    const slow = await sendRaw(url, `${head}Expect: 100-continue\r\n\r\n`);
    await vi.waitFor(() => expect(slow.received.text).toContain('100 Continue'), PATIENT);
    child.kill('SIGINT');
    await vi.waitFor(() => expect(output.stderr).toContain('stopping'), PATIENT);
    await vi.waitUntil(() => !child.kill('SIGINT'), { ...PATIENT, interval: 300 });
    expect((await done).code).toBe(1);
  });

  it.skipIf(process.platform !== 'linux')(
    'takes its address from the environment, and from flags before that',
    async () => {
      const env = { PORT: `${await freePort()}`, NOTHANKS_HOST: '127.0.0.2' };
      expect((await started([], env)).url).toBe(`http://127.0.0.2:${env.PORT}`);
      const { hostname, port } = new URL((await started(['--host', '127.0.0.3', '--port', '0'], env)).url);
      expect([hostname, port === env.PORT]).toEqual(['127.0.0.3', false]);
      expect((await runCli(['serve'], { env: { PORT: 'http' } })).stderr).toContain(
        "from env 'PORT' is invalid",
      );
    },
  );

  it('names a port in use', async () => {
    const { port } = new URL((await listen(() => {})).url);
    const { code, stdout, stderr } = await runCli(['serve', '--port', port]);
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(new RegExp(`^error: port ${port} is already in use.*\n$`));
  });

  it.each([
    [['--model', 'runs/first'], 'Expected NAME=AGENT'],
    [['--model', 'a=random', '--model', 'a=advice'], 'given twice'],
    [['--model', `me=${scratch()}`], 'model.json: there is no such file'],
  ])('refuses %j', async (args, message) => {
    const { code, stderr } = await runCli(['serve', '--port', '0', ...args]);
    expect(code).toBe(2);
    expect(stderr).toContain(message);
  });
});
