// A loss of the user's own. tfjs differentiates it as far as the network's outputs, and the network does the rest.
import type { Tensor } from '@tensorflow/tfjs-core';
import { Random } from '../../env/random.js';
import { InputError, isInputError, messageOf, quote } from '../../input/errors.js';
import { isRecord } from '../../input/normalize.js';
import { importFunction } from '../../io/user-module.js';
import { FIRST_VALUE, outputCount, TAKE_LOGIT } from '../../models/model.js';
import { tf, useBackend } from '../../models/tfjs/backend.js';
import { pathOf } from '../files.js';
import type { TrainerState } from '../state.js';
import {
  ADVANTAGE,
  type Batch,
  type LossSettings,
  lossSettings,
  type OwnTerms,
  PLAYERS,
  sampleWidth,
  TARGETS,
  TEACHER_PROB,
  TOOK,
} from './loss.js';
import { scheduleAt } from './schedule.js';

type LossFunction = (context: object) => unknown;

// tfjs has a gradient, of zero, for only one condition. Without it, `where` cannot go by the logits.
const COMPARISONS = [tf.Greater, tf.Less, tf.LessEqual, tf.Equal, tf.NotEqual];
for (const kernelName of [...COMPARISONS, tf.LogicalAnd, tf.LogicalOr, tf.LogicalNot]) {
  tf.registerGradient({
    kernelName,
    inputsToSave: kernelName === tf.LogicalNot ? ['x'] : ['a', 'b'],
    gradFunc(_, [first, second]) {
      const zerosFor = (input: Tensor) => (): Tensor => tf.zeros(input.shape);
      return { x: zerosFor(first), a: zerosFor(first), b: zerosFor(second) };
    },
  });
}

/** The gradient of tfjs's own `logSigmoid` reads an input that it has not kept. */
const mended = { ...tf, logSigmoid: (x: Tensor): Tensor => tf.neg(tf.softplus(tf.neg(x))) };

function isTensor(value: unknown): value is Tensor {
  return value instanceof tf.Tensor;
}

function stopGradient(tensor: Tensor): Tensor {
  return tf.tensor(tensor.dataSync(), tensor.shape, tensor.dtype);
}

function columnOf(matrix: Float32Array, rows: number, column: number): Tensor {
  const [values, width] = [new Float32Array(rows), matrix.length / rows];
  for (let row = 0; row < rows; row++) values[row] = matrix[row * width + column];
  return tf.tensor1d(values);
}

/** The columns from `first` on, one for each seat, with 0 for an empty seat. */
function bySeat(matrix: Float32Array, { rows, labels }: Batch, first: number, seats: number): Tensor {
  const [values, width] = [new Float32Array(rows * seats), matrix.length / rows];
  for (let row = 0; row < rows; row++) {
    for (let turn = 0; turn < labels[row * sampleWidth(seats) + PLAYERS]; turn++)
      values[row * seats + turn] = matrix[row * width + first + turn];
  }
  return tf.tensor2d(values, [rows, seats]);
}

/** Made-up samples, which are the same from row `first` on whatever that is. */
function trialBatch(seats: number, first: number, rows: number): Batch {
  const draw = (width: number, stream: number): Float32Array => {
    const random = new Random(stream);
    return Float32Array.from({ length: (first + rows) * width }, () => random.next()).slice(first * width);
  };
  const labels = draw(sampleWidth(seats), 1);
  for (let at = 0; at < labels.length; at += sampleWidth(seats)) {
    labels[at + TOOK] = Math.round(labels[at + TOOK]);
    labels[at + ADVANTAGE] = 4 * labels[at + ADVANTAGE] - 2;
    labels[at + PLAYERS] = seats;
  }
  const [outputs, oldOutputs] = [2, 3].map((stream) =>
    draw(outputCount(seats), stream).map((x) => 2 * x - 1),
  );
  return { rows, labels, outputs, oldOutputs };
}

function isFinite(values: Float32Array): boolean {
  for (let at = 0; at < values.length; at++) if (!Number.isFinite(values[at])) return false;
  return true;
}

export class OwnLoss {
  /** It sets up tfjs for itself, so it wants a thread of its own. It fails if the loss cannot be trained on. */
  static async start(state: TrainerState, name: string): Promise<OwnLoss> {
    await useBackend(state.config.backend === 'tensorflow' ? 'tensorflow' : 'wasm');
    const call = await importFunction<LossFunction>('loss', pathOf(state, name), 'that returns named terms');
    const loss = new OwnLoss(name, call, state.teacher !== undefined);
    loss.checkRowsApart(lossSettings(state, scheduleAt(state)));
    return loss;
  }

  constructor(
    private readonly name: string,
    private readonly call: LossFunction,
    private readonly hasTeacher: boolean,
  ) {}

  differentiate(batch: Batch, settings: LossSettings, progress: number): OwnTerms {
    const own = this.evaluate(batch, settings, progress);
    if (isFinite(own.gradient)) return own;
    const culprit = [...own.terms.keys()].find(
      (term) => !isFinite(this.evaluate(batch, settings, progress, term).gradient),
    );
    throw this.fault(culprit, 'has a gradient that is not finite');
  }

  /** All the terms, with the gradient of their sum or of `only` one. */
  private evaluate(batch: Batch, settings: LossSettings, progress: number, only?: string): OwnTerms {
    const { rows, labels, outputs, oldOutputs } = batch;
    const { seats, clip, entropy, valueWeight, distillation } = settings;
    const shares = new Map([
      ['policy', 1 - distillation],
      ['entropy', 1 - distillation],
      ['imitation', this.hasTeacher ? distillation : 1],
    ]);
    const terms = new Map<string, Float32Array>();
    const gradient = new Float32Array(outputs.length);
    const work = (): void => {
      const logits = columnOf(outputs, rows, TAKE_LOGIT);
      const values = bySeat(outputs, batch, FIRST_VALUE, seats);
      const context = {
        tf: mended,
        stopGradient,
        logits,
        oldLogits: columnOf(oldOutputs, rows, TAKE_LOGIT),
        actions: columnOf(labels, rows, TOOK),
        advantages: columnOf(labels, rows, ADVANTAGE),
        values,
        oldValues: bySeat(oldOutputs, batch, FIRST_VALUE, seats),
        returns: bySeat(labels, batch, TARGETS, seats),
        teacherChances: this.hasTeacher ? columnOf(labels, rows, TEACHER_PROB) : undefined,
        progress,
        clip,
        entropyWeight: entropy,
        valueWeight,
      };
      const total = (): Tensor => {
        const parts = this.checked(this.call(context), rows).flatMap(([name, term]) => {
          terms.set(name, term.dataSync<'float32'>());
          return (only ?? name) === name ? tf.mul(term, shares.get(name) ?? 1) : [];
        });
        return tf.addN([tf.zeros([rows]), ...parts]);
      };
      // Unlike `tf.grads`, this lets a loss leave out the logits or the values.
      const { grads } = tf.engine().gradients(total, [logits, values], undefined, true);
      const [byLogit, byValue] = grads.map((slopes: Tensor | undefined) => slopes?.dataSync());
      for (let row = 0, out = 0; row < rows; row++, out += outputCount(seats)) {
        gradient[out + TAKE_LOGIT] = byLogit?.[row] ?? 0;
        for (let turn = 0; turn < labels[row * sampleWidth(seats) + PLAYERS]; turn++)
          gradient[out + FIRST_VALUE + turn] = byValue?.[row * seats + turn] ?? 0;
      }
    };
    try {
      tf.tidy(work);
    } catch (cause) {
      if (isInputError(cause)) throw cause;
      throw new InputError(`the loss ${this.name} failed: ${messageOf(cause)}`, { cause });
    }
    return { terms, gradient };
  }

  private checked(result: unknown, rows: number): [string, Tensor][] {
    if (!isRecord(result) || isTensor(result) || result instanceof Promise) {
      const found = isTensor(result) ? 'a tensor' : quote(result);
      throw new InputError(
        `the loss ${this.name} returned ${found}, expected named terms such as { policy }`,
      );
    }
    return Object.entries(result).map(([name, term]) => {
      if (!isTensor(term)) throw this.fault(name, `is ${quote(term)}, expected a tensor`);
      if (term.shape.join() !== String(rows))
        throw this.fault(
          name,
          `has the shape [${term.shape.join(', ')}], expected [${rows}]: a value for each row`,
        );
      const floats = tf.cast(term, 'float32');
      if (!isFinite(floats.dataSync<'float32'>())) throw this.fault(name, 'has a value that is not finite');
      return [name, floats];
    });
  }

  /** A thread has only a part of a minibatch, so a mean over its rows would depend on the number of workers. */
  private checkRowsApart(settings: LossSettings): void {
    const rows = 24;
    for (const progress of [0, 0.5, 0.99]) {
      const termsOf = (first: number, count: number): OwnTerms['terms'] =>
        this.differentiate(trialBatch(settings.seats, first, count), settings, progress).terms;
      const whole = termsOf(0, rows);
      for (const first of [rows / 2, rows - 1]) {
        for (const [name, part] of termsOf(first, rows - first)) {
          const expected = whole.get(name) ?? [];
          const slack = 1e-5 * Math.max(...Array.from(expected, Math.abs));
          if (part.every((value, row) => Math.abs(value - expected[first + row]) <= slack)) continue;
          throw this.fault(
            name,
            'depends on other rows or on chance, expected a function of its own row: the trainer takes the mean',
          );
        }
      }
    }
  }

  private fault(term: string | undefined, problem: string): InputError {
    const subject = term === undefined ? 'the sum of the terms' : `the term ${quote(term)}`;
    return new InputError(`${subject} of the loss ${this.name} ${problem}`);
  }
}
