import { existsSync } from 'node:fs';
import express, { type Express, type NextFunction, type Request, type Response } from 'express';
import { z } from 'zod';
import { loadLocalAgent } from '../agents/load.js';
import { baselinePolicy } from '../agents/local.js';
import { type Policy, policyOf } from '../env/agent.js';
import { quote } from '../env/errors.js';
import { packageFile } from '../env/package-files.js';
import { freshSeed, Random } from '../env/random.js';
import { readPosition } from '../env/read-position.js';
import { validate } from '../env/validate.js';
import { LEVELS, modelFolder } from '../models/shipped.js';
import { readBody } from './body.js';
import { decisionOf } from './decisions.js';
import { LIMITS } from './limits.js';
import { blaming, Problem, problemOf } from './problem.js';
import { reply, replyProblem } from './reply.js';
import { actRequestSchema, batchRequestSchema, type Decision } from './schemas.js';

const actSchema = actRequestSchema.extend({ position: z.unknown() });
const batchSchema = batchRequestSchema.extend({ positions: z.array(z.unknown()).max(LIMITS.positions) });

/** The opponent server as an express app. */
export async function createApp(models: readonly (readonly [string, string])[]): Promise<Express> {
  const builtIn = [
    ...LEVELS.filter((level) => existsSync(modelFolder(level))),
    'random',
    'threshold:5',
    'advice',
  ];
  const policies = new Map<string, Policy>();
  for (const [name, source] of [...models, ...builtIn.map((known) => [known, known])]) {
    if (!policies.has(name)) policies.set(name, policyOf(await loadLocalAgent(source)));
  }
  const fallback = models[0]?.[0] ?? 'champion';

  function play(
    positions: unknown[],
    { agent = fallback, temperature, seed = freshSeed() }: Omit<z.output<typeof batchSchema>, 'positions'>,
  ): Decision[] {
    const policy = policies.get(agent) ?? blaming('unknown_agent', () => baselinePolicy(agent));
    if (!policy) throw new Problem('unknown_agent', `unknown agent ${quote(agent)}`);
    return positions.map((position, index) => {
      const read = blaming('invalid_position', () => readPosition(position));
      blaming('unsupported_table', () => policy.checkRules?.(read.table.rules));
      return decisionOf(policy, read, temperature, new Random(seed + index, 'agent'));
    });
  }

  const app = express();
  app.post('/v1/act', async (request, response) => {
    const body = await readBody(request, response);
    const asked = blaming('invalid_request', () => validate(actSchema, body, 'body'));
    reply(request, response, play([asked.position], asked)[0]);
  });
  app.post('/v1/act/batch', async (request, response) => {
    const body = await readBody(request, response);
    const asked = blaming('invalid_request', () => validate(batchSchema, body, 'body'));
    reply(request, response, { decisions: play(asked.positions, asked) });
  });
  app.get('/v1/agents', (request, response) => {
    reply(request, response, { default: fallback, agents: [...policies.keys()].map((name) => ({ name })) });
  });
  app.get('/healthz', (request, response) => reply(request, response, { status: 'ok' }));
  app.use(express.static(packageFile('dist', 'serve', 'page')));
  app.use((error: unknown, _request: Request, response: Response, _next: NextFunction) => {
    replyProblem(response, problemOf(error));
  });
  return app;
}
