import { AgentError, type Assessment, Policy, shownPosition } from '../env/agent.js';
import type { Encoder } from '../env/encoders/encoder.js';
import { createEncoder } from '../env/encoders/index.js';
import type { Rules } from '../env/rules.js';
import type { Table } from '../env/table.js';
import { needsTensorflow } from '../models/dense-stack.js';
import { networkOf } from '../models/layers-network.js';
import { firstShareLogit, type Model, rulesCheck, sigmoid, softmax, TAKE_LOGIT } from '../models/model.js';
import type { Network } from '../models/network.js';

const WEIGHTS_PER_MICROSECOND = 24_000;
const TFJS_MICROSECONDS = 100;
const PROFILES_MICROSECONDS = 2.5;

/** Rows in one pass of the network. A call of tfjs costs as much as dozens of rows. */
const BATCH = 64;
const TFJS_BATCH = 1024;

/** Plays a trained model. */
export class NetworkPolicy extends Policy {
  override readonly batched = true;
  override readonly checksum: string;
  override readonly microseconds: number;
  override readonly hasWinShares: boolean;
  private readonly rulesCheck: (rules: Rules) => string | undefined;
  private readonly network: Network;
  private readonly encoder: Encoder;
  private readonly shares: Float64Array;

  constructor(
    private readonly name: string,
    readonly model: Model,
  ) {
    super();
    const { metadata } = model;
    this.checksum = metadata.checksum;
    this.microseconds =
      (needsTensorflow(model) ? TFJS_MICROSECONDS : 1) +
      ((metadata.encoder.custom?.base ?? metadata.encoder.name) === 'profiles' ? PROFILES_MICROSECONDS : 0) +
      model.weights.length / WEIGHTS_PER_MICROSECOND;
    this.rulesCheck = rulesCheck(name, metadata);
    this.encoder = createEncoder(metadata.encoder);
    this.network = networkOf(model, needsTensorflow(model) ? TFJS_BATCH : BATCH);
    this.shares = new Float64Array(metadata.encoder.seats);
    this.hasWinShares = metadata.winShares;
  }

  override checkRules(rules: Rules): string[] {
    const warning = this.rulesCheck(rules);
    return warning ? [warning] : [];
  }

  /** Runs the network on the mover's view. The next call overwrites the outputs, which `models/model.ts` lists. */
  evaluate(table: Table): Float32Array {
    return this.evaluateAll([table]);
  }

  takeChance(table: Table): number {
    return sigmoid(this.evaluate(table)[TAKE_LOGIT]);
  }

  override takeChances(tables: readonly Table[]): number[] {
    return this.readRows(tables, (outputs, at) => sigmoid(outputs[at + TAKE_LOGIT]));
  }

  override assess(tables: readonly Table[]): Assessment[] {
    const choices = this.readRows(
      tables.filter(({ forced }) => !forced),
      (outputs, at, table) => ({
        take: sigmoid(outputs[at + TAKE_LOGIT]),
        winShares: this.hasWinShares ? this.sharesBySeat(outputs, at, table) : undefined,
      }),
    );
    let next = 0;
    return tables.map((table) =>
      table.forced
        ? { take: 1, winShares: this.hasWinShares ? this.estimateWinShares(table) : undefined }
        : choices[next++],
    );
  }

  /** Runs the network on each mover's view, and gives what `read` makes of the outputs that start at `at`. */
  readRows<Row>(
    tables: readonly Table[],
    read: (outputs: Float32Array, at: number, table: Table) => Row,
  ): Row[] {
    const { capacity } = this.network;
    const width = this.network.outputs.length / capacity;
    const rows: Row[] = [];
    for (let first = 0; first < tables.length; first += capacity) {
      const batch = tables.slice(first, first + capacity);
      const outputs = this.evaluateAll(batch);
      for (let row = 0; row < batch.length; row++) rows.push(read(outputs, row * width, batch[row]));
    }
    return rows;
  }

  private evaluateAll(tables: readonly Table[]): Float32Array {
    const { network, encoder } = this;
    const { inputs, outputs } = network;
    const size = encoder.features.length;
    inputs.fill(0, 0, tables.length * size);
    tables.forEach((table, row) => encoder.write(table, table.player, inputs, row * size));
    network.forward(tables.length);
    let sum = 0;
    for (let index = 0; index < (tables.length * outputs.length) / network.capacity; index++)
      sum += outputs[index];
    if (Number.isFinite(sum)) return outputs;
    const row = (outputs.findIndex((output) => !Number.isFinite(output)) * network.capacity) / outputs.length;
    const problem = 'gives outputs that are not finite numbers, as after training that diverged';
    throw new AgentError(this.name, problem, shownPosition(tables[Math.floor(row)]));
  }

  /** The network is trained only on real choices, so a forced take is valued by the positions after it. */
  private estimateWinShares(table: Table): number[] {
    if (!table.forced || table.tokens === 0) return this.sharesBySeat(this.evaluate(table), 0, table);
    const taken = table.clone();
    taken.take();
    if (taken.over) return taken.winShares();
    const means = Array.from({ length: table.players }, () => 0);
    const next = taken.clone();
    for (const card of taken.unseen.subarray(0, taken.unseenCount)) {
      next.copyFrom(taken).flip(card);
      this.estimateWinShares(next).forEach((share, seat) => (means[seat] += share / taken.unseenCount));
    }
    return means;
  }

  private sharesBySeat(outputs: Float32Array, at: number, table: Table): number[] {
    const { players, player } = table;
    const bySeat = Array.from({ length: players }, () => 0);
    softmax(outputs, at + firstShareLogit(this.shares.length), players, this.shares, 0);
    for (let turn = 0; turn < players; turn++) bySeat[table.seatAfter(player, turn)] = this.shares[turn];
    return bySeat;
  }
}
