import * as z from 'zod';
import { InputError, quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { cardSchema, playersSchema, type Rules, rulesOptionsOf, rulesSchema } from '../rules.js';
import { type CustomEncoder, customEncoder, customEncoderSchema, fingerprintOf } from './custom.js';
import { derivedEncoder } from './derived.js';
import { type Encoder, ENCODER_NAMES, type EncoderName, type EncoderShape } from './encoder.js';
import { habitsEncoder } from './habits.js';
import { combinedEncoder, planesEncoder } from './planes.js';
import { profilesEncoder } from './profiles.js';

export { type CustomEncoder, ENCODER_NAMES, type EncoderName };

/** Each encoder's versions, from 1. Saved models rely on them, so a change is a new version at the end. */
const VERSIONS: Record<EncoderName, readonly ((shape: EncoderShape) => Encoder)[]> = {
  planes: [planesEncoder],
  derived: [derivedEncoder],
  habits: [habitsEncoder],
  profiles: [profilesEncoder],
  combined: [combinedEncoder],
};

export function isEncoderName(name: unknown): name is EncoderName {
  return ENCODER_NAMES.some((known) => known === name);
}

export const encoderSpecSchema = z.object({
  name: z.string(),
  /** Of the built-in encoder, or of a custom one's base. */
  version: z.int().min(1),
  seats: playersSchema,
  minCard: cardSchema,
  maxCard: cardSchema,
  /** True sets the secret features to 0. `even` works them out as if the rivals' chips were shared evenly. */
  hiddenChips: z.union([z.boolean(), z.literal('even')]).optional(),
  /** The fingerprint was taken under `rules`, since an encoder need not work under any but its model's. */
  custom: z
    .object({
      base: z.enum(ENCODER_NAMES).optional(),
      fingerprint: z.string(),
      rules: rulesSchema.optional(),
    })
    .optional(),
});

/** The inputs of a model, as its `userDefinedMetadata.encoder` records them. It names no file. */
export type EncoderSpec = z.output<typeof encoderSpecSchema>;

/** An encoder: a built-in one, your own, or a model's, which may have room for a larger table. */
export type EncoderChoice = EncoderName | CustomEncoder | EncoderSpec;

function isCustom(choice: unknown): choice is CustomEncoder {
  return typeof choice === 'object' && choice !== null && ('encode' in choice || 'features' in choice);
}

/** One of `names`, a custom encoder or a spec. A custom encoder stays the object that it is, methods and all. */
export function encoderChoiceSchema<Name extends string>(
  names: readonly Name[],
): z.ZodType<Name | CustomEncoder | EncoderSpec, Name | CustomEncoder | EncoderSpec> {
  return z.custom<Name | CustomEncoder | EncoderSpec>().check(({ value, issues }) => {
    const objectSchema = isCustom(value) ? customEncoderSchema : encoderSpecSchema;
    const schema = typeof value === 'object' ? objectSchema : z.enum(names);
    const found = schema.safeParse(value, { reportInput: true }).error?.issues ?? [];
    issues.push(...(found as z.core.$ZodRawIssue[]));
  });
}

/** The custom encoders that the user has named on this thread. A model can ask for these and no others. */
const named = new Set<CustomEncoder>();

/** Lets the models that were made with `encoder` be played. Under Node, `loadEncoder` also tells worker threads. */
export function useEncoder(encoder: CustomEncoder): void {
  validate(customEncoderSchema, encoder, 'encoder');
  named.add(encoder);
}

function shapeFor(tables: readonly Rules[]): EncoderShape {
  return {
    seats: Math.max(...tables.map((rules) => rules.players)),
    minCard: Math.min(...tables.map((rules) => rules.minCard)),
    maxCard: Math.max(...tables.map((rules) => rules.maxCard)),
  };
}

function checkRoom(spec: EncoderSpec, needed: EncoderShape): void {
  const { name, seats, minCard, maxCard } = spec;
  if (seats < needed.seats)
    throw new InputError(`the model's encoder has room for ${seats} players, not ${needed.seats}`);
  const hasPlanes = ['planes', 'combined'].includes(spec.custom?.base ?? name);
  if (hasPlanes && (minCard > needed.minCard || maxCard < needed.maxCard)) {
    throw new InputError(
      `the model's encoder has planes for the cards ${minCard} to ${maxCard}, not ${needed.minCard} to ${needed.maxCard}`,
    );
  }
}

/** The newest version of an encoder, with room for all of `tables`. A model's encoder must have that room. */
export function encoderSpecFor(
  choice: EncoderChoice,
  tables: readonly Rules[],
  hiddenChips = false,
): EncoderSpec {
  const shape = shapeFor(tables);
  const hidden = hiddenChips && { hiddenChips };
  if (typeof choice === 'string')
    return { name: choice, version: VERSIONS[choice].length, ...shape, ...hidden };
  if (!isCustom(choice)) {
    checkRoom(choice, shape);
    return { ...choice, ...(!choice.hiddenChips && hidden) };
  }
  useEncoder(choice);
  const { name, base } = choice;
  const rules = rulesOptionsOf(tables.find(({ players }) => players === shape.seats) ?? tables[0]);
  const custom = { ...(base && { base }), fingerprint: fingerprintOf(choice, shape.seats, rules), rules };
  return {
    name: name as EncoderName,
    version: base ? VERSIONS[base].length : 1,
    ...shape,
    ...hidden,
    custom,
  };
}

/** With hidden chips, the secret features stay in their places and are 0. */
function builtInEncoder(name: string, spec: EncoderSpec): Encoder {
  if (!isEncoderName(name)) throw new InputError(`this nothanks-rl has no encoder ${quote(name)}`);
  const versions = VERSIONS[name];
  if (spec.version > versions.length) {
    throw new InputError(
      `encoder "${name}" has version ${spec.version}, but this nothanks-rl knows only up to ${versions.length}: upgrade it`,
    );
  }
  const encoder = versions[spec.version - 1](spec);
  if (!spec.hiddenChips) return encoder;
  const secrets = encoder.features.flatMap(({ secret }, index) => (secret ? [index] : []));
  return {
    features: encoder.features,
    write(table, viewer, out, offset) {
      encoder.write(table, viewer, out, offset);
      for (const index of secrets) out[offset + index] = 0;
    },
  };
}

function findCustom({ name, seats, custom }: EncoderSpec): CustomEncoder {
  const namesakes = [...named].filter((encoder) => encoder.name === name);
  const found = namesakes.find(
    (encoder) =>
      encoder.base === custom?.base && fingerprintOf(encoder, seats, custom?.rules) === custom?.fingerprint,
  );
  if (found) return found;
  throw new InputError(
    namesakes.length > 0
      ? `the encoder ${quote(name)} gives other numbers than it did when the model was made: use the code as it was then`
      : `the model needs the custom encoder ${quote(name)}: name its file with --encoder FILE, or in code with loadEncoder(FILE)`,
  );
}

function withEvenChips(encoder: Encoder): Encoder {
  return {
    features: encoder.features,
    write: (table, viewer, out, offset) => encoder.write(table.seenBy(viewer, 'chips'), viewer, out, offset),
  };
}

export function createEncoder(spec: EncoderSpec): Encoder {
  if (spec.hiddenChips === 'even') return withEvenChips(createEncoder({ ...spec, hiddenChips: false }));
  if (!spec.custom) return builtInEncoder(spec.name, spec);
  const { base } = spec.custom;
  return customEncoder(findCustom(spec), base && builtInEncoder(base, spec), spec.hiddenChips ?? false);
}

/** The encoder of one table. It leaves no trace of a custom encoder, since no model is made. */
export function encoderFor(choice: EncoderChoice, rules: Rules, hiddenChips: boolean): Encoder {
  if (!isCustom(choice)) return createEncoder(encoderSpecFor(choice, [rules], hiddenChips));
  return customEncoder(choice, choice.base && encoderFor(choice.base, rules, hiddenChips), hiddenChips);
}
