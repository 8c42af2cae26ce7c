import { readdir } from 'node:fs/promises';
import { hostname } from 'node:os';
import crc32c from 'crc-32/crc32c.js';
import protobuf from 'protobufjs';

/** The suffix tells a run's event file from those of other writers. Earlier releases put nothing before it. */
export const EVENTS_FILE = /^events\.out\.tfevents\.([\w.-]+\.)?nothanks$/;

let filesNamed = 0;

/** The name of a run's event file. A new one is named as TensorBoard's writers do, so an open TensorBoard sees it as new. */
export async function eventsFileIn(folder: string): Promise<string> {
  const own = (await readdir(folder)).findLast((name) => EVENTS_FILE.test(name));
  const [time, host] = [Math.floor(Date.now() / 1000), hostname().replace(/[^\w.-]/g, '-')];
  return own ?? `events.out.tfevents.${time}.${host}.${process.pid}.${filesNamed++}.nothanks`;
}

/** The part of TensorFlow's event.proto that scalars need. */
const Event = protobuf
  .parse(
    `syntax = "proto2";
     message Value { optional string tag = 1; optional float simpleValue = 2; }
     message Summary { repeated Value value = 1; }
     message Event {
       optional double wallTime = 1; optional int64 step = 2; optional string fileVersion = 3; optional Summary summary = 5;
     }`,
  )
  .root.lookupType('Event');

function maskedChecksum(bytes: Uint8Array): Buffer {
  const crc = crc32c.buf(bytes);
  const field = Buffer.alloc(4);
  field.writeUInt32LE((((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0);
  return field;
}

/** An event as a TFRecord: its length and its bytes, each followed by a checksum. */
function record(fields: object): Buffer {
  const event = Event.encode({ wallTime: Date.now() / 1000, ...fields }).finish();
  const length = Buffer.alloc(8);
  length.writeUInt32LE(event.length);
  return Buffer.concat([length, maskedChecksum(length), event, maskedChecksum(event)]);
}

/** The record that opens an event file. */
export function openingRecord(): Buffer {
  return record({ fileVersion: 'brain.Event:2' });
}

export function scalarsRecord(step: number, scalars: readonly (readonly [string, number])[]): Buffer {
  return record({ step, summary: { value: scalars.map(([tag, simpleValue]) => ({ tag, simpleValue })) } });
}

const HEAD_BYTES = 12;
const CHECKSUM_BYTES = 4;

/** How many bytes at the start of an event file are whole records. TensorBoard reads nothing after a broken one. */
export function soundLength(file: Buffer): number {
  let at = 0;
  while (at + HEAD_BYTES <= file.length) {
    const end = at + HEAD_BYTES + file.readUInt32LE(at);
    const checksum = file.subarray(end, end + CHECKSUM_BYTES);
    if (!checksum.equals(maskedChecksum(file.subarray(at + HEAD_BYTES, end)))) break;
    at = end + CHECKSUM_BYTES;
  }
  return at;
}
