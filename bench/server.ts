// `npm run bench -- server` loads `nothanks serve` with wrk on loopback, beside a bare express echo.
// `npm run bench -- server memory [REQUESTS]` follows its memory over a million requests instead.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { thresholdPolicy } from '../agents/baselines.js';
import { decide } from '../env/agent.js';
import { Game } from '../env/game.js';
import type { Position } from '../env/position.js';
import { Random } from '../env/random.js';
import { parseCount } from '../input/count.js';
import { packageFile } from '../io/package-files.js';
import { compact, median } from './measure.js';
import { type Load, load } from './wrk.js';

const CONNECTIONS = 16;
const SECONDS = 2;
const ROUNDS = 3;
const BATCH = 1000;

const SERVE = [packageFile('dist', 'cli', 'main.js'), 'serve', '--port', '0'];
const ECHO = [packageFile('dist', 'bench', 'echo-server.js')];

/** A three-player position with a real choice, and with half of the cards in its history. */
function midGame(seed: number): Position {
  const game = Game.deal({ seed });
  const random = new Random(seed);
  while (game.table.takenCount < 12 || game.table.forced)
    game.move(decide(thresholdPolicy(8), game.table, random));
  return game.position();
}
const one = { position: midGame(1) };

async function post(url: string, body: unknown): Promise<void> {
  const headers = { 'Content-Type': 'application/json' };
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
}

const children: ChildProcess[] = [];

/** Starts a server, and times it up to its first reply. Its log is written as usual, to the null device. */
async function start(args: string[]): Promise<{ url: string; firstReplyMs: number }> {
  const began = performance.now();
  const env = { ...process.env, NOTHANKS_TOKEN: undefined };
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'ignore'], env });
  children.push(child);
  const [output] = (await Promise.race([once(child.stdout, 'data'), once(child, 'exit')])) as unknown[];
  const url = /http:\S+/.exec(String(output))?.[0];
  if (!url) throw new Error(`node ${args.join(' ')} did not start`);
  await post(`${url}/v1/act`, one);
  return { url, firstReplyMs: performance.now() - began };
}

async function megabytes(url: string): Promise<number> {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  return Math.round(Number(/^process_resident_memory_bytes (\d+)/m.exec(metrics)?.[1]) / 1e6);
}

/** Plain moves, while two other clients ask for one search after another. */
async function loadWhileSearching(url: string): Promise<Load & { searches: number }> {
  const search = (): Promise<void> => post(`${url}/v1/act`, { ...one, agent: 'mcts:10000' });
  await search();
  const state = { loading: true, searches: 0 };
  const searchers = [1, 2].map(async () => {
    for (; state.loading; state.searches++) await search();
  });
  const moves = load(`${url}/v1/act`, one, CONNECTIONS, SECONDS * ROUNDS).finally(
    () => (state.loading = false),
  );
  const [result] = await Promise.all([moves, ...searchers]);
  return { ...result, searches: state.searches };
}

function row(label: string, perSecond: number, rest: string): void {
  console.log(`${label.padEnd(26)}${compact(perSecond).padStart(6)}/s  ${rest}`);
}

async function speed(): Promise<void> {
  const echo = await start(ECHO);
  const { url, firstReplyMs } = await start(SERVE);
  const many = { positions: Array.from({ length: BATCH }, (_, seed) => midGame(seed)) };
  const rounds: Record<'echo' | 'act' | 'batch', Load>[] = [];
  for (let round = 0; round <= ROUNDS; round++) {
    rounds.push({
      echo: await load(`${echo.url}/v1/act`, one, CONNECTIONS, SECONDS),
      act: await load(`${url}/v1/act`, one, CONNECTIONS, SECONDS),
      batch: await load(`${url}/v1/act/batch`, many, 2, SECONDS),
    });
  }
  // The first round only warms up.
  const typical = (figure: (round: (typeof rounds)[number]) => number): number =>
    median(rounds.slice(1).map(figure));
  const p99 = (ms: number): string => `p99 ${ms.toFixed(1)} ms`;
  const share = typical((round) => round.act.perSecond / round.echo.perSecond);
  for (const [name, label, note] of [
    ['echo', 'express echo', ''],
    ['act', '/v1/act', `, ${(100 * share).toFixed(0)}% of the echo's rate`],
  ] as const) {
    row(
      label,
      typical((round) => round[name].perSecond),
      p99(typical((round) => round[name].p99Ms)) + note,
    );
  }
  const busy = await loadWhileSearching(url);
  row('/v1/act while searching', busy.perSecond, `${p99(busy.p99Ms)}, beside ${busy.searches} searches`);
  row('/v1/act/batch, positions', BATCH * typical((round) => round.batch.perSecond), `${BATCH} to a request`);
  console.log(`first reply after ${firstReplyMs.toFixed(0)} ms (echo: ${echo.firstReplyMs.toFixed(0)} ms)`);
  console.log(`${await megabytes(url)} MB resident at the end`);
}

async function memory(total: number): Promise<void> {
  const { url } = await start(SERVE);
  for (let tenth = 0, sent = 0; tenth <= 10; tenth++) {
    while (sent < (total * tenth) / 10)
      sent += (await load(`${url}/v1/act`, one, CONNECTIONS, SECONDS)).requests;
    console.log(`${compact(sent).padStart(6)} requests  ${await megabytes(url)} MB resident`);
  }
}

const [mode, requests = '1M'] = process.argv.slice(2);
const total = parseCount(requests);
if (!total || (mode && mode !== 'memory')) throw new Error('expected no argument, or: memory [REQUESTS]');
try {
  await (mode ? memory(total) : speed());
} finally {
  for (const child of children) child.kill();
}
