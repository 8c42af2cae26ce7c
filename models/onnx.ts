import protobuf from 'protobufjs';
import { type Dense, requireDenseLayers, topologyOf } from './dense-stack.js';
import { bytesOf, type Model, TAKE_LOGIT } from './model.js';

/** The fields of ONNX's messages that a dense network needs, under the numbers that the standard gives them. */
const SCHEMA = `
  syntax = "proto2";
  message Model {
    optional int64 irVersion = 1;
    optional string producerName = 2;
    optional Graph graph = 7;
    repeated Opset opsetImport = 8;
    repeated Entry metadataProps = 14;
  }
  message Opset { optional int64 version = 2; }
  message Entry { optional string key = 1; optional string value = 2; }
  message Graph {
    repeated Node node = 1;
    optional string name = 2;
    repeated Tensor initializer = 5;
    repeated ValueInfo input = 11;
    repeated ValueInfo output = 12;
  }
  message Node { repeated string input = 1; repeated string output = 2; optional string opType = 4; repeated Attribute attribute = 5; }
  message Attribute { optional string name = 1; optional int64 i = 3; optional int32 type = 20; }
  message Tensor {
    repeated int64 dims = 1;
    optional int32 dataType = 2;
    repeated int64 int64Data = 7;
    optional string name = 8;
    optional bytes rawData = 9;
  }
  message ValueInfo { optional string name = 1; optional Type type = 2; }
  message Type { optional TensorType tensorType = 1; }
  message TensorType { optional int32 elemType = 1; optional Shape shape = 2; }
  message Shape { repeated Dimension dim = 1; }
  message Dimension { optional int64 dimValue = 1; optional string dimParam = 2; }
`;

const FLOAT_TENSOR = 1;
const INT64_TENSOR = 7;
const INT_ATTRIBUTE = 2;

/** A float tensor of any number of rows. */
function rowsOf(name: string, ...columns: number[]): object {
  const dim = [{ dimParam: 'batch' }, ...columns.map((dimValue) => ({ dimValue }))];
  return { name, type: { tensorType: { elemType: FLOAT_TENSOR, shape: { dim } } } };
}

const PRODUCER = 'nothanks-rl';

/** Whether a file starts as those of `onnxOf` do: with the version of ONNX, and then the producer's name. */
export function isOwnOnnx(head: Uint8Array): boolean {
  return head[0] === 8 && new TextDecoder().decode(head.subarray(4, 4 + PRODUCER.length)) === PRODUCER;
}

/** The model as an ONNX file, from `observations` to `outputs` and `take_probability`, with its metadata as JSON. */
export function onnxOf(model: Model): Uint8Array {
  const { weights, metadata } = model;
  const topology = topologyOf(model);
  const node: object[] = [];
  const initializer: object[] = [{ name: 'take_index', dataType: INT64_TENSOR, int64Data: [TAKE_LOGIT] }];
  const constant = (values: ArrayLike<number>, ...dims: number[]): string => {
    const name = `constant${initializer.length}`;
    initializer.push({ name, dims, dataType: FLOAT_TENSOR, rawData: bytesOf(Float32Array.from(values)) });
    return name;
  };
  const apply = (opType: string, input: string[], output: string, attribute?: object[]): string => {
    node.push({ opType, input, output: [output], attribute });
    return output;
  };
  const op = (opType: string, ...input: string[]): string => apply(opType, input, `value${node.length}`);
  const activate = (x: string, { activation, alpha = 0 }: Dense): string => {
    switch (activation) {
      case 'linear':
        return x;
      case 'relu6':
        return op('Clip', x, constant([0]), constant([6]));
      case 'leakyRelu':
        return op('PRelu', x, constant([alpha], 1));
      case 'swish':
        return op('Mul', x, op('Sigmoid', x));
      case 'mish':
        return op('Mul', x, op('Tanh', op('Softplus', x)));
      case 'gelu': {
        const erf = op('Erf', op('Mul', x, constant([Math.SQRT1_2])));
        return op('Mul', op('Mul', x, constant([0.5])), op('Add', erf, constant([1])));
      }
      default:
        return op(activation[0].toUpperCase() + activation.slice(1), x);
    }
  };

  let last = 'observations';
  for (const layer of requireDenseLayers({ topology, weights }, 'ONNX export')) {
    const { kernel, bias } = layer;
    const units = bias.length;
    last = activate(
      op('Gemm', last, constant(kernel, kernel.length / units, units), constant(bias, units)),
      layer,
    );
  }
  apply('Identity', [last], 'outputs');
  apply('Gather', ['outputs', 'take_index'], 'take_logit', [{ name: 'axis', i: 1, type: INT_ATTRIBUTE }]);
  apply('Sigmoid', ['take_logit'], 'take_probability');

  const input = [rowsOf('observations', topology.inputs)];
  const output = [rowsOf('outputs', topology.outputs), rowsOf('take_probability')];
  const message = {
    irVersion: 7,
    producerName: PRODUCER,
    opsetImport: [{ version: 13 }],
    graph: { name: 'nothanks', node, initializer, input, output },
    metadataProps: [{ key: 'nothanks', value: JSON.stringify(metadata) }],
  };
  return protobuf.parse(SCHEMA).root.lookupType('Model').encode(message).finish();
}
