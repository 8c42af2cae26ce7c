// The worker of a static site. It does there what a server does elsewhere.
import './no-eval.js';
import { analyze } from '../../agents/advice/analysis.js';
import { OPPONENTS } from '../../agents/descriptions.js';
import { loadAgent } from '../../agents/load.js';
import type { BuiltInAgent } from '../../env/agent.js';
import { isInputError, messageOf } from '../../input/errors.js';
import type { Backend, Call, Reply } from './backends.js';

const loaded = new Map<string, BuiltInAgent>();

async function agentCalled(name: string): Promise<BuiltInAgent> {
  const agent = loaded.get(name) ?? (await loadAgent(name));
  loaded.set(name, agent);
  return agent;
}

const backend: Backend = {
  agents: () =>
    Promise.resolve({
      default: 'champion',
      agents: OPPONENTS.map((name) => ({ name })),
    }),
  act: async (position, agent, seed) => (await agentCalled(agent)).decide(position, { seed }).action,
  analyze: async (position, agent, { names, opponents }) =>
    analyze(position, {
      agent: await agentCalled(agent),
      opponents: await Promise.all(opponents.map(async (name) => (name === null ? null : agentCalled(name)))),
      names,
    }),
};

addEventListener('message', ({ data: { id, method, args } }: MessageEvent<Call>) => {
  (Reflect.apply(backend[method], backend, args) as Promise<unknown>).then(
    (result) => postMessage({ id, result } satisfies Reply),
    (error: unknown) =>
      postMessage({ id, error: { message: messageOf(error), refused: isInputError(error) } } satisfies Reply),
  );
});
