import { createRequire } from 'node:module';
import { Packr, type Unpackr } from 'msgpackr';

/** The options under which msgpackr reads and writes standard MessagePack, which any language can open. */
export const STANDARD_MSGPACK = {
  useRecords: false,
  variableMapSize: true,
  encodeUndefinedAsNil: true,
  copyBuffers: true,
  // A number, unless only a bigint can hold it exactly. msgpackr's types lack this value.
  int64AsType: 'auto' as 'number',
} as const;

const packr = new Packr(STANDARD_MSGPACK);

/** The bytes are the caller's own: msgpackr would hand out a slice of a buffer that it shares. */
export function pack(value: unknown): Buffer {
  return Buffer.from(packr.pack(value));
}

/** Some junk decodes without an error, so validate the result. */
export function unpack(bytes: Uint8Array): unknown {
  return packr.unpack(bytes);
}

let SafeUnpackr: typeof Unpackr | undefined;

/** For a stranger's bytes. msgpackr's own extensions then compile no code, make no cycles, and outlive no call. */
export function unpackUntrusted(bytes: Uint8Array): unknown {
  // This build comes with no types.
  SafeUnpackr ??= (createRequire(import.meta.url)('msgpackr/unpack-no-eval') as { Unpackr: typeof Unpackr })
    .Unpackr;
  return new SafeUnpackr({ ...STANDARD_MSGPACK, structuredClone: false }).unpack(bytes);
}
