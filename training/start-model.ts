// What a run takes from the model that it starts from.
import { isDeepStrictEqual } from 'node:util';
import { asAgentName } from '../agents/external/names.js';
import {
  createEncoder,
  type CustomEncoder,
  type EncoderName,
  type EncoderSpec,
  encoderSpecFor,
} from '../env/encoders/index.js';
import { resolveRules } from '../env/rules.js';
import { InputError, quote } from '../input/errors.js';
import { layersOf } from '../models/network.js';
import type { Model } from '../models/model.js';
import { isShipped, withoutPrefix } from '../models/sources.js';
import { sitsAt, tablesOf, type TrainConfig } from './config.js';

/** The model's tables, with their weights if it was trained here, and steps too gentle to undo what it knows. */
export function startingSettings({ metadata }: Model): object {
  return {
    players: metadata.config.players ?? metadata.players,
    rules: metadata.config.rules ?? metadata.rules,
    hiddenChips: Boolean(metadata.encoder.hiddenChips),
    shaping: 0,
    ppo: { learningRate: 3e-4, finalLearningRate: 1e-5, entropy: 0.01, finalEntropy: 0.005 },
  };
}

/** A start can only be a model, but as an agent its folder's name may mean something else. */
export function asStartingAgent(start: string): string {
  return isShipped(withoutPrefix(start)) ? start : asAgentName(start);
}

/** The model joins the league at the tables that it plays, or the learner would drift into ways that lose to it. */
export function startingMembers(
  start: string,
  { metadata: { players, rules } }: Model,
  config: TrainConfig,
): TrainConfig['league']['members'] {
  const member = { agent: asStartingAgent(start), weight: 0.7, players, rules };
  return tablesOf(config).some((table) => sitsAt(member, table)) ? [member] : [];
}

/** The model with the encoder `choice`, if that adds inputs after its own. It plays the same, since it ignores them. */
export function widened(model: Model, choice: EncoderName | CustomEncoder): Model | undefined {
  const { metadata, sizes, weights } = model;
  const { seats, minCard, maxCard, hiddenChips, custom } = metadata.encoder;
  if (!sizes || custom) return undefined;
  const room = { ...resolveRules(seats, metadata.rules[0]), minCard, maxCard };
  const encoder = { ...encoderSpecFor(choice, [room]), ...(hiddenChips && { hiddenChips }) };
  const namesOf = (spec: EncoderSpec): string[] => createEncoder(spec).features.map(({ name }) => name);
  const [own, all] = [namesOf(metadata.encoder), namesOf(encoder)];
  if (all.length <= own.length || own.some((name, index) => name !== all[index])) return undefined;
  const [{ bias }] = layersOf(sizes);
  const added = (all.length - own.length) * sizes[1];
  const wider = new Float32Array(weights.length + added);
  wider.set(weights.subarray(0, bias));
  wider.set(weights.subarray(bias), bias + added);
  return { sizes: sizes.with(0, all.length), weights: wider, metadata: { ...metadata, encoder } };
}

/** No setting can change the shape of a model that exists, so another that the user `asked` for is refused. */
export function startingShape(
  start: string,
  { metadata: { encoder }, sizes }: Model,
  asked: { hidden?: number[]; encoder?: EncoderName | CustomEncoder },
  label: string,
): Partial<TrainConfig> {
  const hidden = sizes?.slice(1, -1);
  const refusal = (key: string, given: string, own: string): InputError =>
    new InputError(
      `${label}.${key} is ${given}, but the start ${quote(start)} has ${own}: leave out one of the two`,
    );
  if (asked.hidden && !isDeepStrictEqual(asked.hidden, hidden))
    throw refusal(
      'hidden',
      `[${asked.hidden.join(', ')}]`,
      hidden ? `[${hidden.join(', ')}]` : 'a network of its own',
    );
  const name = typeof asked.encoder === 'object' ? asked.encoder.name : asked.encoder;
  if (name && name !== encoder.name) throw refusal('encoder', quote(name), quote(encoder.name));
  // Only the user may name a custom encoder's file.
  return { ...(hidden && { hidden }), ...(!encoder.custom && { encoder: encoder.name }) };
}
