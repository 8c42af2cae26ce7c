import protobuf from 'protobufjs';
import { TAKE_LOGIT } from './heads.js';
import { bytesOf, type Model } from './model.js';
import { layersOf } from './network.js';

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

/** The model as an ONNX file, from `observations` to `outputs` and `take_probability`, with its metadata as JSON. */
export function onnxOf({ sizes, weights, metadata }: Model): Uint8Array {
  const node: object[] = [];
  const initializer: object[] = [{ name: 'take_index', dataType: INT64_TENSOR, int64Data: [TAKE_LOGIT] }];
  const constant = (name: string, dims: number[], from: number, to: number): string => {
    initializer.push({ name, dims, dataType: FLOAT_TENSOR, rawData: bytesOf(weights.subarray(from, to)) });
    return name;
  };
  const apply = (opType: string, input: string[], output: string, attribute?: object[]): string => {
    node.push({ opType, input, output: [output], attribute });
    return output;
  };

  let last = 'observations';
  layersOf(sizes).forEach(({ inputs, units, kernel, bias, end }, index) => {
    const operands = [
      last,
      constant(`kernel${index}`, [inputs, units], kernel, bias),
      constant(`bias${index}`, [units], bias, end),
    ];
    if (end === weights.length) apply('Gemm', operands, 'outputs');
    else last = apply('Relu', [apply('Gemm', operands, `sums${index}`)], `hidden${index}`);
  });
  apply('Gather', ['outputs', 'take_index'], 'take_logit', [{ name: 'axis', i: 1, type: INT_ATTRIBUTE }]);
  apply('Sigmoid', ['take_logit'], 'take_probability');

  const input = [rowsOf('observations', sizes[0])];
  const output = [rowsOf('outputs', sizes[sizes.length - 1]), rowsOf('take_probability')];
  const message = {
    irVersion: 7,
    producerName: 'nothanks-rl',
    opsetImport: [{ version: 13 }],
    graph: { name: 'nothanks', node, initializer, input, output },
    metadataProps: [{ key: 'nothanks', value: JSON.stringify(metadata) }],
  };
  return protobuf.parse(SCHEMA).root.lookupType('Model').encode(message).finish();
}
