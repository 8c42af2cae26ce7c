// What a network's layers ask of the optimizer for their weights: to leave them alone, or to penalize their size.
import { type LayerJson, ownersOf, sizeOf, type Topology } from '../../models/topology.js';

/** For the tensor from `start` to `end` in the flat list of weights. The loss gains l1 × Σ |w| + l2 × Σ w². */
export interface Treatment {
  readonly start: number;
  readonly end: number;
  readonly isFrozen: boolean;
  readonly l1: number;
  readonly l2: number;
}

/** The layer that has the settings of `tensor`: its owner, or a wrapped layer or a cell within that. */
function innermost(tensor: string, owner: LayerJson): LayerJson {
  const { layer, cell, cells } = owner.config;
  const inner = layer ?? cell ?? cells?.[Number(/RNNCell_(\d+)/.exec(tensor)?.[1])];
  return inner ? innermost(tensor, inner) : owner;
}

export function treatmentsOf(topology: Topology): Treatment[] {
  const owners = ownersOf(topology);
  let end = 0;
  return topology.tensors.map((tensor, at) => {
    // The setting for "gru/recurrent_kernel" is "recurrent_regularizer".
    const setting = `${tensor.name.replace(/.*\//, '').split('_')[0]}_regularizer`;
    const regularizer = innermost(tensor.name, owners[at]).config[setting] as LayerJson | null | undefined;
    const { l1 = 0, l2 = 0 } = regularizer?.config ?? {};
    const isFrozen = owners[at].config.trainable === false;
    return { start: end, end: (end += sizeOf(tensor)), isFrozen, l1: Number(l1), l2: Number(l2) };
  });
}
