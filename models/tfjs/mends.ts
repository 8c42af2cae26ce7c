// What training changes in the wasm backend, on a thread of its own. `test/models/stock-layers.test.ts` finds what is wrong.
import type { NamedAttrMap, Tensor } from '@tensorflow/tfjs-core';
import { tf } from './backend.js';

/** Every kernel's gradient is a product with a transposed matrix, which wasm does 7 times faster if told in two steps. */
function transposeFirst(): void {
  const stock = tf.getKernel(tf.BatchMatMul, 'wasm');
  const transpose = tf.getKernel(tf.Transpose, 'wasm').kernelFunc;
  tf.unregisterKernel(tf.BatchMatMul, 'wasm');
  tf.registerKernel({
    ...stock,
    kernelFunc({ inputs, backend, attrs }) {
      const flip = (x: Tensor): Tensor => {
        const perm = [...x.shape.keys()].toSpliced(-2, 2, x.shape.length - 1, x.shape.length - 2);
        return transpose({ inputs: { x }, backend, attrs: { perm } }) as Tensor;
      };
      const { a, b } = inputs as Record<string, Tensor>;
      const operands = { a: attrs?.transposeA ? flip(a) : a, b: attrs?.transposeB ? flip(b) : b };
      const product = stock.kernelFunc({
        inputs: operands,
        backend,
        attrs: { transposeA: false, transposeB: false },
      });
      if (operands.a !== a) tf.backend().disposeData(operands.a.dataId);
      if (operands.b !== b) tf.backend().disposeData(operands.b.dataId);
      return product;
    },
  });
}

const always = (): boolean => true;
const whenPadded = (attrs?: NamedAttrMap): boolean => attrs?.pad !== 'valid';

/** The kernels of wasm that give a wrong gradient, and when. */
const WRONG = {
  MaxPoolGrad: always,
  AvgPoolGrad: whenPadded,
  AvgPool3DGrad: whenPadded,
  Conv3DBackpropInputV2: always,
  Conv3DBackpropFilterV2: always,
  ResizeNearestNeighborGrad: always,
};

/** Makes those kernels fail as missing ones do, so that a network is refused exactly if it needs one. */
function failWhereWrong(): void {
  for (const [name, isWrong] of Object.entries(WRONG)) {
    const stock = tf.getKernel(name, 'wasm');
    tf.unregisterKernel(name, 'wasm');
    tf.registerKernel({
      ...stock,
      kernelFunc(call) {
        if (isWrong(call.attrs)) throw new Error(`Kernel '${name}' gives wrong results on backend 'wasm'`);
        return stock.kernelFunc(call);
      },
    });
  }
}

export function mendWasm(): void {
  transposeFirst();
  failWhereWrong();
}
