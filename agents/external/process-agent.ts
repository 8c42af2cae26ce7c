// A bot in a process of its own: any program, or a JavaScript file under module-host.ts.
import { type Action, actionOf } from '../../env/action.js';
import { AgentError, readAnswer, shownPosition } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { InputError, messageOf, quote } from '../../input/errors.js';
import { packageFile } from '../../io/package-files.js';
import { cannotLoad } from '../../io/user-module.js';
import type { ModuleSpec, ProgramSpec } from '../spec.js';
import { LineProcess, ProcessFailure } from './line-process.js';
import {
  botSeed,
  CommandError,
  OutsideAgent,
  type OutsideOptions,
  splitCommand,
  START_SECONDS,
  timedOut,
} from './outside.js';
import { TableWriter, type Turn } from './table-lines.js';

/** What the host of a file is sent first. */
export type HostSetup = [path: string, timeout: number];
/** What it is sent for a move, unless that comes as a table. */
export type HostRequest = [position: Position, seed: number];
/** What it answers, if that is no move. Its first line only tells whether the file loaded. */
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
    const Fault = error instanceof CommandError ? CommandError : InputError;
    throw new Fault(`cannot start ${quote(command)}: ${messageOf(error)}`);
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
    await host.ask(
      1,
      () => JSON.stringify([path, timeout] satisfies HostSetup),
      checkLoaded,
      timeout,
      START_SECONDS,
    );
    return host;
  } catch (error) {
    await host.close();
    throw error instanceof ProcessFailure ? cannotLoad('bot', path, `it ${error.message}`) : error;
  }
}

/** It is asked one batch at a time. A process that fails is ended, and a new one takes the next batch. */
export class ProcessAgent extends OutsideAgent {
  private child?: LineProcess;
  /** It knows what `child` has been sent. */
  private tables = new TableWriter();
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

  /** Whether it takes, in choices that the arena gives as tables, with no position to build for a file. */
  takesAt(turns: readonly Turn[]): Promise<boolean[]> {
    const positionAt = (at: number): Position => shownPosition(turns[at].table);
    return this.exchange(turns.length, positionAt, (at) => this.tables.write(turns[at]));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.child?.close();
  }

  private async launch(): Promise<LineProcess> {
    const { spec, options } = this;
    this.tables = new TableWriter();
    this.isStarting = spec.kind === 'program';
    this.child = await (spec.kind === 'program'
      ? startProgram(spec, options.seed)
      : startHost(spec, options.timeout));
    if (this.isClosed) await this.child.close();
    return this.child;
  }

  protected async ask(positions: readonly Position[], seeds: readonly number[]): Promise<Action[]> {
    const hostLineAt = (at: number): string =>
      JSON.stringify([positions[at], seeds[at]] satisfies HostRequest);
    return (await this.exchange(positions.length, (at) => positions[at], hostLineAt)).map(actionOf);
  }

  private async exchange(
    count: number,
    positionAt: (at: number) => Position,
    hostLineAt: (at: number) => string,
  ): Promise<boolean[]> {
    if (this.isClosed) throw new AgentError(this.name, 'has been closed', positionAt(0));
    const { timeout } = this.options;
    const takes: boolean[] = [];
    const requestAt =
      this.spec.kind === 'program' ? (at: number) => JSON.stringify(positionAt(at)) : hostLineAt;
    const onLine = (line: string): void => {
      this.isStarting = false;
      takes.push(line === 'take' || (line !== 'pass' && this.readLine(line, positionAt(takes.length))));
    };
    try {
      const child = this.child ?? (await this.launch());
      await child.ask(count, requestAt, onLine, timeout, this.isStarting ? START_SECONDS : 0);
      return takes;
    } catch (error) {
      await this.child?.close();
      this.child = undefined;
      if (error instanceof AgentError) throw error;
      let problem = error instanceof ProcessFailure ? error.message : `failed: ${messageOf(error)}`;
      if (this.isStarting && problem === timedOut(timeout))
        problem += `, and ${START_SECONDS} s to start: does it flush its output after each line, or need a longer --timeout?`;
      throw new AgentError(this.name, problem, positionAt(Math.min(takes.length, count - 1)));
    }
  }

  private readLine(line: string, position: Position): boolean {
    const reply =
      this.spec.kind === 'program'
        ? { answer: SPELLINGS.get(line.trim()) ?? line.trim() }
        : (JSON.parse(line) as HostReply);
    if ('thrown' in reply) throw new AgentError(this.name, `threw: ${reply.thrown}`, position);
    return readAnswer(this.name, reply.answer, position);
  }
}
