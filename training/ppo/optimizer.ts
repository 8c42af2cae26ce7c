import * as tf from '@tensorflow/tfjs-core';
import { BETAS, type OptimizerState } from '../state.js';

const EPSILON = 1e-7;

interface Moment {
  originalName: string;
  variable: tf.Variable;
}

/** The fields of tfjs's Adam. Its `setWeights` rounds the decays afresh, so a resumed run would drift through it. */
interface AdamFields {
  learningRate: number;
  accBeta1: tf.Variable;
  accBeta2: tf.Variable;
  accumulatedFirstMoment: Moment[];
  accumulatedSecondMoment: Moment[];
}

function copyOf(tensor: tf.Tensor): Float32Array {
  return tensor.dataSync<'float32'>().slice();
}

/** tfjs's Adam on all the weights as one variable, since each tfjs call costs more than its arithmetic here. */
export class Optimizer {
  private readonly adam = tf.train.adam(0, ...BETAS, EPSILON);
  private readonly fields = this.adam as unknown as AdamFields;
  private readonly variable: tf.Variable;

  constructor(weights: Float32Array, state: OptimizerState) {
    const variableOf = (values: Float32Array): tf.Variable =>
      tf.tidy(() => tf.variable(tf.tensor1d(values.slice())));
    this.variable = variableOf(weights);
    this.fields.accumulatedFirstMoment = [{ originalName: 'm', variable: variableOf(state.firstMoment) }];
    this.fields.accumulatedSecondMoment = [{ originalName: 'v', variable: variableOf(state.secondMoment) }];
    tf.tidy(() => {
      this.fields.accBeta1.assign(tf.scalar(state.decays[0]));
      this.fields.accBeta2.assign(tf.scalar(state.decays[1]));
    });
  }

  /** Takes one step, and returns the new weights. */
  step(gradient: Float32Array, learningRate: number): Float32Array {
    this.fields.learningRate = learningRate;
    const tensor = tf.tensor1d(gradient);
    this.adam.applyGradients([{ name: this.variable.name, tensor }]);
    tensor.dispose();
    return this.variable.dataSync<'float32'>();
  }

  save(): OptimizerState {
    const { accBeta1, accBeta2, accumulatedFirstMoment, accumulatedSecondMoment } = this.fields;
    return {
      firstMoment: copyOf(accumulatedFirstMoment[0].variable),
      secondMoment: copyOf(accumulatedSecondMoment[0].variable),
      decays: [copyOf(accBeta1)[0], copyOf(accBeta2)[0]],
    };
  }

  dispose(): void {
    this.adam.dispose();
    this.variable.dispose();
  }
}
