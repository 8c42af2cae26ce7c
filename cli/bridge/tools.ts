// What a client can ask for beside environments: encoding, the arena, records and models.
import { PassThrough } from 'node:stream';
import * as z from 'zod';
import { saveModel } from '../../agents/external/models.js';
import { gameOf } from '../../arena/records/format.js';
import { readRecords } from '../../arena/records/reader.js';
import { type Action, actionOf, isTake } from '../../env/action.js';
import type { AsyncAgent } from '../../env/agent.js';
import type { Encoder } from '../../env/encoders/encoder.js';
import { encoderFor } from '../../env/encoders/index.js';
import { encodeOptionsSchema } from '../../env/gym/observation.js';
import type { Position } from '../../env/position.js';
import { readPosition } from '../../env/read-position.js';
import { isSameRules, type Rules } from '../../env/rules.js';
import type { Table } from '../../env/table.js';
import { InputError, quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { requireDenseLayers, topologyOf } from '../../models/dense-stack.js';
import { modelFolder, openModel } from '../../models/files/load.js';
import { floatsOf } from '../../models/model.js';
import { warn } from '../print.js';
import { tensor } from './frames.js';

/** A request with several replies. The client asks for each further one, and may send an action with that. */
export type Conversation = AsyncGenerator<object, object, unknown>;

/** Gathers the movers' views of tables as the rows of a tensor. */
class Observations {
  rows = 0;
  private readonly options: z.output<typeof encodeOptionsSchema>;
  private latest?: { rules: Rules; encoder: Encoder };
  private numbers = new Float32Array();
  private width = 0;

  constructor(options: object) {
    this.options = validate(encodeOptionsSchema, options, 'options');
  }

  add(table: Table): void {
    const encoder = this.encoderAt(table.rules);
    const offset = this.rows++ * this.width;
    if (offset === this.numbers.length) {
      const larger = new Float32Array(2 * this.rows * this.width);
      larger.set(this.numbers);
      this.numbers = larger;
    }
    encoder.write(table, table.player, this.numbers, offset);
  }

  /** The rows since the last call. */
  flush(): object {
    const { numbers, rows, width } = this;
    this.numbers = new Float32Array();
    this.rows = 0;
    return tensor(numbers.subarray(0, rows * width), [rows, width]);
  }

  private encoderAt(rules: Rules): Encoder {
    if (this.latest && isSameRules(this.latest.rules, rules)) return this.latest.encoder;
    const encoder = encoderFor(this.options.observation, rules, this.options.hiddenChips);
    const width = encoder.features.length;
    if (this.latest && width !== this.width) {
      throw new InputError(
        `the positions give observations of ${this.width} and of ${width} numbers: encode each table's apart`,
      );
    }
    this.latest = { rules, encoder };
    this.width = width;
    return encoder;
  }
}

export function encodePositions(positions: readonly unknown[], options: object): object {
  const observations = new Observations(options);
  positions.forEach((position, index) =>
    observations.add(readPosition(position, `positions[${index}]`).table),
  );
  return { observations: observations.flush() };
}

interface Question {
  positions: readonly Position[];
  answer: (actions: Action[]) => void;
}

function readActions(actions: unknown, count: number): Action[] {
  if ((Array.isArray(actions) || actions instanceof Uint8Array) && actions.length === count)
    return Array.from<unknown, Action>(actions, (action) => actionOf(isTake(action)));
  throw new InputError(`the policy answered ${quote(actions)}, expected ${count} actions`);
}

/** Runs `evaluate`. Unless the options name an agent, the client is sent observations and answers with actions. */
export async function* evaluatePolicy({
  observation,
  name,
  ...options
}: Record<string, unknown>): Conversation {
  const { evaluate } = await import('../../arena/evaluate.js');
  const observations = new Observations({ observation, hiddenChips: options.hiddenChips });
  const questions = new PassThrough({ objectMode: true });
  const client: AsyncAgent = {
    name: validate(z.string().default('policy'), name, 'options.name'),
    actBatch: (positions) =>
      new Promise((answer) => questions.write({ positions, answer } satisfies Question)),
    close: () => Promise.resolve(),
  };
  const evaluation = evaluate({ agent: client, ...options, onWarning: warn });
  const end = (): unknown => questions.end();
  evaluation.then(end, end);
  for await (const { positions, answer } of questions as AsyncIterable<Question>) {
    for (const position of positions) observations.add(readPosition(position).table);
    answer(readActions(yield { observations: observations.flush() }, positions.length));
  }
  return evaluation;
}

/** Rows in a reply of `readDecisions`, give or take a game. */
const CHUNK_ROWS = 8192;

interface RecordedChoice {
  game: number;
  seat: number;
  agent: string;
  take: boolean;
  score: number;
  winShare: number;
}

/** Every real choice in a file of records, with how the game ended for the seat that made it. */
export async function* readDecisions(path: string, options: object): Conversation {
  const observations = new Observations(options);
  const decisions: RecordedChoice[] = [];
  const flush = (): object => {
    const rows = decisions.splice(0);
    return {
      observations: observations.flush(),
      actions: tensor(Uint8Array.from(rows, ({ take }) => +take)),
      games: tensor(Int32Array.from(rows, ({ game }) => game)),
      seats: tensor(Uint8Array.from(rows, ({ seat }) => seat)),
      agents: rows.map(({ agent }) => agent),
      scores: tensor(Int16Array.from(rows, ({ score }) => score)),
      winShares: tensor(Float32Array.from(rows, ({ winShare }) => winShare)),
    };
  };
  let game = 0;
  for await (const record of readRecords(path)) {
    const { agents, scores } = record;
    const winShares = gameOf(record).winShares();
    const replay = gameOf(record, '');
    replay.playMoves(record.game.moves, (action) => {
      const { table, player: seat } = replay;
      if (table.forced) return;
      observations.add(table);
      const take = action === 'take';
      decisions.push({
        game,
        seat,
        take,
        agent: agents[seat],
        score: scores[seat],
        winShare: winShares[seat],
      });
    });
    game++;
    if (decisions.length >= CHUNK_ROWS) yield flush();
  }
  return flush();
}

export async function sendModel(name: string): Promise<object> {
  const model = await openModel(modelFolder(name));
  const stack = requireDenseLayers({ topology: topologyOf(model), weights: model.weights }, 'load_model');
  const layers = stack.map(({ kernel, bias, ...activation }) => ({
    kernel: tensor(kernel, [kernel.length / bias.length, bias.length]),
    bias: tensor(bias),
    ...activation,
  }));
  return { metadata: model.metadata, layers };
}

const floatsSchema = z
  .instanceof(Uint8Array)
  .refine(
    ({ length }) => length % Float32Array.BYTES_PER_ELEMENT === 0,
    'expected the bytes of float32 numbers',
  )
  .transform(floatsOf);
const layersSchema = z.array(z.looseObject({ kernel: floatsSchema, bias: floatsSchema }));

export async function receiveModel(folder: string, options: Record<string, unknown>): Promise<object> {
  const layers = validate(layersSchema, options.layers, 'options.layers');
  await saveModel(folder, { ...options, layers });
  return {};
}
