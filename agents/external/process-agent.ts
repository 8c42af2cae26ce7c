// A bot in a process of its own: any program, or a JavaScript file under module-host.ts.
import { type Action, actionOf } from '../../env/action.js';
import { AgentError, readAnswer } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { InputError, messageOf, quote } from '../../input/errors.js';
import { packageFile } from '../../io/package-files.js';
import { cannotLoad } from '../../io/user-module.js';
import type { ModuleSpec, ProgramSpec } from '../spec.js';
import { LineProcess, ProcessFailure } from './line-process.js';
import {
  botSeed,
  OutsideAgent,
  type OutsideOptions,
  splitCommand,
  START_SECONDS,
  timedOut,
} from './outside.js';

/** What the host of a file is sent for each move. */
export type HostRequest = [position: Position, seed: number];
/** What it answers. Its first line only tells whether the file loaded. */
export type HostReply = { answer?: unknown } | { thrown: string };

/** Besides the bare words: the numbers that other bots may give, and the words as JSON. */
const SPELLINGS = new Map([
  ['0', 'pass'],
  ['1', 'take'],
  ['"pass"', 'pass'],
  ['"take"', 'take'],
]);

function startProgram({ command, folder: cwd }: ProgramSpec, seed: number): Promise<LineProcess> {
  const env = { NOTHANKS_BOT_SEED: String(botSeed(seed)) };
  return LineProcess.start({ command: splitCommand(command), env, cwd }).catch((error: unknown) => {
    throw new InputError(`cannot start ${quote(command)}: ${messageOf(error)}`);
  });
}

async function startHost({ path }: ModuleSpec, timeout: number): Promise<LineProcess> {
  const command = [process.execPath, packageFile('dist', 'agents', 'external', 'module-host.js')];
  const host = await LineProcess.start({ command, ownPipes: true });
  const checkLoaded = (line: string): void => {
    const reply = JSON.parse(line) as HostReply;
    if ('thrown' in reply) throw new InputError(reply.thrown);
  };
  try {
    await host.ask(1, () => JSON.stringify(path), checkLoaded, timeout, START_SECONDS);
    return host;
  } catch (error) {
    await host.close();
    throw error instanceof ProcessFailure ? cannotLoad('bot', path, `it ${error.message}`) : error;
  }
}

/** It is asked one batch at a time. A process that fails is ended, and a new one takes the next batch. */
export class ProcessAgent extends OutsideAgent {
  private child?: LineProcess;
  /** Whether a program has yet to give its first answer, which is the only sign that it has started. */
  private isStarting = false;
  private isClosed = false;

  private constructor(
    private readonly spec: ModuleSpec | ProgramSpec,
    options: Required<OutsideOptions>,
  ) {
    super(spec.name, options);
  }

  static async start(
    spec: ModuleSpec | ProgramSpec,
    options: Required<OutsideOptions>,
  ): Promise<ProcessAgent> {
    const agent = new ProcessAgent(spec, options);
    await agent.launch();
    return agent;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.child?.close();
  }

  private async launch(): Promise<LineProcess> {
    const { spec, options } = this;
    this.isStarting = spec.kind === 'program';
    this.child = await (spec.kind === 'program'
      ? startProgram(spec, options.seed)
      : startHost(spec, options.timeout));
    if (this.isClosed) await this.child.close();
    return this.child;
  }

  protected async ask(positions: readonly Position[], seeds: readonly number[]): Promise<Action[]> {
    if (this.isClosed) throw new AgentError(this.name, 'has been closed', positions[0]);
    const { timeout } = this.options;
    const actions: Action[] = [];
    const requestAt = (at: number): string =>
      JSON.stringify(
        this.spec.kind === 'program' ? positions[at] : ([positions[at], seeds[at]] satisfies HostRequest),
      );
    const onLine = (line: string): void => {
      this.isStarting = false;
      actions.push(this.readLine(line, positions[actions.length]));
    };
    try {
      const child = this.child ?? (await this.launch());
      await child.ask(positions.length, requestAt, onLine, timeout, this.isStarting ? START_SECONDS : 0);
      return actions;
    } catch (error) {
      await this.child?.close();
      this.child = undefined;
      if (error instanceof AgentError) throw error;
      let problem = error instanceof ProcessFailure ? error.message : `failed: ${messageOf(error)}`;
      if (this.isStarting && problem === timedOut(timeout))
        problem += `, and ${START_SECONDS} s to start: does it flush its output after each line, or need a longer --timeout?`;
      throw new AgentError(this.name, problem, positions[Math.min(actions.length, positions.length - 1)]);
    }
  }

  private readLine(line: string, position: Position): Action {
    const reply =
      this.spec.kind === 'program'
        ? { answer: SPELLINGS.get(line.trim()) ?? line.trim() }
        : (JSON.parse(line) as HostReply);
    if ('thrown' in reply) throw new AgentError(this.name, `threw: ${reply.thrown}`, position);
    return actionOf(readAnswer(this.name, reply.answer, position));
  }
}
