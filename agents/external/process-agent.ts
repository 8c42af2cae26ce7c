// A bot in a process of its own: any program, or a JavaScript file under module-host.ts.
import { type Action, actionOf } from '../../env/action.js';
import { AgentError, readAnswer } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { InputError, messageOf, quote } from '../../input/errors.js';
import { packageFile } from '../../io/package-files.js';
import type { ModuleSpec, ProgramSpec } from '../spec.js';
import { LineProcess, ProcessFailure } from './line-process.js';
import { cannotLoad } from '../../io/user-module.js';
import { botSeed, DEFAULT_TIMEOUT, OutsideAgent, type OutsideOptions } from './outside.js';

/** What the host of a file is sent for each move. */
export type HostRequest = [position: Position, seed: number];
/** What it answers. Its first line only tells whether the file loaded. */
export type HostReply = { answer?: unknown } | { thrown: string };

/** Seconds added to a program's first move, since nothing tells when it has finished starting. */
const PROGRAM_START = 5;

/** Besides the bare words: the numbers that other bots may give, and the words as JSON. */
const SPELLINGS = new Map([
  ['0', 'pass'],
  ['1', 'take'],
  ['"pass"', 'pass'],
  ['"take"', 'take'],
]);

/** Splits a command at spaces that are outside quotes. Nothing else is special, so Windows paths stay whole. */
export function splitCommand(command: string): string[] {
  const quoted = /"([^"]*)"|'([^']*)'/g;
  if (/["']/.test(command.replace(quoted, '')))
    throw new InputError(`the command ${quote(command)} has a quote that is never closed`);
  const words = command.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g);
  if (!words) throw new InputError('"exec:" needs a command, as in "exec:python3 bot.py"');
  return words.map((word) => word.replace(quoted, '$1$2'));
}

function startProgram({ command }: ProgramSpec, { seed }: OutsideOptions): Promise<LineProcess> {
  const env = { NOTHANKS_BOT_SEED: String(botSeed(seed)) };
  return LineProcess.start({ command: splitCommand(command), env }).catch((error: unknown) => {
    throw new InputError(`cannot start ${quote(command)}: ${messageOf(error)}`);
  });
}

async function startHost({ path }: ModuleSpec, { timeout }: OutsideOptions): Promise<LineProcess> {
  const command = [process.execPath, packageFile('dist', 'agents', 'external', 'module-host.js')];
  const host = await LineProcess.start({ command, ownPipes: true });
  const checkLoaded = (line: string): void => {
    const reply = JSON.parse(line) as HostReply;
    if ('thrown' in reply) throw new InputError(reply.thrown);
  };
  try {
    await host.ask(1, () => JSON.stringify(path), checkLoaded, Math.max(timeout, DEFAULT_TIMEOUT));
    return host;
  } catch (error) {
    await host.close();
    throw error instanceof ProcessFailure ? cannotLoad('bot', path, `it ${error.message}`) : error;
  }
}

export class ProcessAgent extends OutsideAgent {
  private readonly isProgram: boolean;
  /** Whether a program has yet to give its first answer. */
  private isStarting: boolean;

  private constructor(
    spec: ModuleSpec | ProgramSpec,
    private readonly options: OutsideOptions,
    private readonly child: LineProcess,
  ) {
    super(spec.name, options.seed);
    this.isStarting = this.isProgram = spec.kind === 'program';
  }

  static async start(spec: ModuleSpec | ProgramSpec, options: OutsideOptions): Promise<ProcessAgent> {
    const child = await (spec.kind === 'program' ? startProgram(spec, options) : startHost(spec, options));
    return new ProcessAgent(spec, options, child);
  }

  close(): Promise<void> {
    return this.child.close();
  }

  protected async ask(positions: readonly Position[], seeds: readonly number[]): Promise<Action[]> {
    const { name, isProgram } = this;
    const actions: Action[] = [];
    const requestAt = (at: number): string =>
      JSON.stringify(isProgram ? positions[at] : ([positions[at], seeds[at]] satisfies HostRequest));
    const onLine = (line: string, at: number): void => {
      this.isStarting = false;
      const answer = isProgram
        ? (SPELLINGS.get(line.trim()) ?? line.trim())
        : this.readHostReply(line, positions[at]);
      actions.push(actionOf(readAnswer(name, answer, positions[at])));
    };
    try {
      const headStart = this.isStarting ? PROGRAM_START : 0;
      await this.child.ask(positions.length, requestAt, onLine, this.options.timeout, headStart);
      return actions;
    } catch (error) {
      if (!(error instanceof ProcessFailure)) throw error;
      const hint =
        error.isLate && this.isStarting
          ? `, and ${PROGRAM_START} s to start: does it flush its output after each line?`
          : '';
      throw new AgentError(name, error.message + hint, positions[error.index]);
    }
  }

  private readHostReply(line: string, position: Position): unknown {
    const reply = JSON.parse(line) as HostReply;
    if ('thrown' in reply) throw new AgentError(this.name, `threw: ${reply.thrown}`, position);
    return reply.answer;
  }
}
