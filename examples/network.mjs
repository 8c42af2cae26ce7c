// A network of your own, which shares its weights across the cards. See docs/models.md.
// Run `nothanks train --network examples/network.mjs --config examples/network.yaml`.
//
// The `combined` encoder ends in planes of 33 cards: the face-up card, then each hand. A card matters through its
// neighbours, so one small layer looks at every window of three cards, wherever in the deck it lies.
const WINDOW = 3;

export default function network({ tf, inputs, outputs, features }) {
  const { layers } = tf;
  const chain = (first, ...rest) => rest.reduce((tensor, layer) => layer.apply(tensor), first);
  const shaped = (...targetShape) => layers.reshape({ targetShape });
  /** Drops columns from both sides of a tensor of the shape [1, rows, columns]. */
  const crop = (left, right) =>
    layers.cropping2D({
      cropping: [
        [0, 0],
        [left, right],
      ],
      dataFormat: 'channelsFirst',
    });

  const isCard = (name) => /^table\.card\d/.test(name);
  const [firstPlane, cards] = [features.findIndex(isCard), features.filter(isCard).length];
  const planes = (inputs - firstPlane) / cards;
  const windows = cards - WINDOW + 1;

  const input = tf.input({ shape: [inputs] });
  const row = chain(input, shaped(1, 1, inputs));
  const summary = chain(row, crop(0, inputs - firstPlane), shaped(firstPlane));
  const table = chain(row, crop(firstPlane, 0), shaped(1, planes, cards));

  // This is conv1d, written as a dense layer on shifted slices, for which wasm has a gradient.
  const patterns = chain(
    Array.from({ length: WINDOW }, (_, shift) => chain(table, crop(shift, WINDOW - 1 - shift))),
    layers.concatenate({ axis: 2 }),
    shaped(WINDOW * planes, windows),
    layers.permute({ dims: [2, 1] }),
    layers.dense({ units: 4, activation: 'relu' }),
    layers.flatten(),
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
