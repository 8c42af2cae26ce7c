// A network of your own, which shares its weights across the cards. See docs/models.md.
// Run `nothanks train --network examples/network.mjs --config examples/network.yaml`.
//
// The `combined` encoder ends in planes of 33 cards: the face-up card, then each hand. A card matters through its
// neighbours, so one small layer looks at every window of three cards, wherever in the deck it lies.
const WINDOW = 3;

export default function network({ tf, inputs, outputs, features }) {
  const { layers } = tf;
  const chain = (first, ...rest) => rest.reduce((tensor, layer) => layer.apply(tensor), first);
  /** Rows `from` up to `to` of a tensor of `rows` by `columns`. */
  const slice = (tensor, [rows, columns], from, to) =>
    chain(
      tensor,
      layers.reshape({ targetShape: [rows, columns, 1] }),
      layers.cropping2D({
        cropping: [
          [from, rows - to],
          [0, 0],
        ],
      }),
      layers.reshape({ targetShape: [to - from, columns] }),
    );

  const firstPlane = features.findIndex((name) => /^table\.card\d/.test(name));
  const cards = features.filter((name) => /^table\.card\d/.test(name)).length;
  const planes = (inputs - firstPlane) / cards;

  const input = tf.input({ shape: [inputs] });
  const summary = chain(slice(input, [inputs, 1], 0, firstPlane), layers.flatten());
  const byCard = chain(
    slice(input, [inputs, 1], firstPlane, inputs),
    layers.reshape({ targetShape: [planes, cards] }),
    layers.permute({ dims: [2, 1] }),
  );

  // This is conv1d, written as a dense layer on shifted slices, for which wasm has a gradient.
  const shifted = Array.from({ length: WINDOW }, (_, shift) =>
    slice(byCard, [cards, planes], shift, cards - WINDOW + 1 + shift),
  );
  const patterns = chain(
    shifted,
    layers.concatenate(),
    layers.dense({ units: 8, activation: 'relu' }),
    layers.globalAveragePooling1d(),
  );

  const heads = chain(
    [summary, patterns],
    layers.concatenate(),
    layers.dense({ units: 64, activation: 'relu' }),
    layers.dense({ units: 64, activation: 'relu' }),
    layers.dense({ units: outputs, kernelInitializer: 'zeros' }),
  );
  return tf.model({ inputs: input, outputs: heads });
}
