// The layers that a network's outputs come from, and whether those can be logits.
import { IDLE } from './dense-stack.js';
import { allLayers, describeLayer, type LayerJson, type Topology } from './topology.js';

/** Given a layer, and what it would find for each of the layer's inputs, it says what is found for the layer. */
type Visitor = (layer: LayerJson, earlier: () => LayerJson[][]) => LayerJson[];

/** Walks back from a model's output for as long as `visit` asks for earlier layers, into and out of nested models. */
function trace(layer: LayerJson, visit: Visitor, earlier = (): LayerJson[][] => [], output = 0): LayerJson[] {
  const { layers, output_layers: ends, input_layers: starts } = layer.config;
  if (!layers) return visit(layer, earlier);
  if (!ends) {
    const upTo = (at: number): LayerJson[][] =>
      at < 0 ? earlier() : [trace(layers[at], visit, () => upTo(at - 1))];
    return upTo(layers.length - 1).flat();
  }
  const follow = ([name, use, tensor]: [string, ...unknown[]]): LayerJson[] => {
    const input = starts?.findIndex(([start]) => start === name) ?? -1;
    const source = layers.find((other) => other.name === name);
    if (input >= 0 || !source) return earlier().at(input) ?? [];
    // tfjs counts a nested model's own graph as its first use.
    const links = source.inbound_nodes?.[Number(use) - (source.config.layers ? 1 : 0)] ?? [];
    return trace(source, visit, () => links.map(follow), Number(tensor));
  };
  return follow(ends[output]);
}

const ACTIVATION_LAYERS: Partial<Record<string, string>> = {
  Softmax: 'softmax',
  ReLU: 'relu',
  ThresholdedReLU: 'relu',
  ELU: 'elu',
};

/** What a layer applies last, if that limits its results. */
export function boundOf({ class_name: kind, config }: LayerJson): string | undefined {
  const inner = config.layer ?? config.cell ?? config.cells?.at(-1);
  const activation = ACTIVATION_LAYERS[kind] ?? config.activation ?? 'linear';
  if (activation !== 'linear') return activation;
  const last = inner?.config.layers?.at(-1) ?? inner;
  return last && boundOf(last);
}

export function describeBound(layer: LayerJson): string {
  return `the ${boundOf(layer)} of ${describeLayer(layer)}`;
}

/** Whether each of a layer's results is one of its inputs. */
function onlyMoves(layer: LayerJson): boolean {
  const kind = layer.class_name;
  const moves =
    /^(Activation|Reshape|Flatten|Permute|Concatenate|RepeatVector|Cropping|ZeroPadding|UpSampling)/;
  return IDLE.includes(kind) || (moves.test(kind) && !boundOf(layer));
}

/** The layers that compute the outputs, in their order, whatever reshapes and joins them afterwards. */
export function lastLayers({ json }: Topology): LayerJson[] {
  return trace(json, (layer, earlier) => (onlyMoves(layer) ? earlier().flat() : [layer]));
}

/** For each of the `lastLayers`, the layer whose activation limits its results, or else itself. */
export function boundingLayers({ json }: Topology): LayerJson[] {
  return trace(json, (layer, earlier) => {
    if (onlyMoves(layer)) return earlier().flat();
    if (!/^(Add|Average|Multiply|Maximum|Minimum)$|Pooling/.test(layer.class_name)) return [layer];
    // A sum or a product is free if one of its terms is.
    const terms = earlier().flat();
    return terms.length > 0 && terms.every(boundOf) ? [terms[0]] : [layer];
  });
}

/** The last layers with weights on the way to each output, and those within them. */
export function headLayers({ json }: Topology): LayerJson[] {
  const hasKernel = ({ config }: LayerJson): boolean =>
    'kernel_initializer' in config || 'units' in config || Boolean(config.layer ?? config.cell);
  return trace(json, (layer, earlier) => (hasKernel(layer) ? allLayers(layer) : earlier().flat()));
}
