import { isRecord } from '../base/record.js';
import { findSecrets } from '../base/secrets.js';
import { KUBELET_FIELDS } from './kubelet-fields.js';
import { pathOfKey, withValue } from './variant-keys.js';
import type { KeyPath, YamlFile } from './yaml-file.js';

export const MAX_VARIANTS = 32;
const MAX_LABEL_LENGTH = 24;
const EXAMPLE = 'For example: sweep: { resources.limits.cpu: [500m, 1, 2] }';

type Scalar = string | number | boolean | null;

/** A variant's place in a sweep. */
export interface SweepPoint {
  /** The job's own variant that the values were crossed with. */
  base?: string | undefined;
  values: Record<string, Scalar>;
}

interface Axis {
  key: string;
  /** Where its values are written. */
  at: KeyPath;
  values: unknown[];
}

export interface Expansion {
  /** The job with a variant for each point, and no `sweep`. */
  data: Record<string, unknown>;
  /** Its errors about those variants point at the lines that made them. */
  file: YamlFile;
  /** By variant name. */
  points: Record<string, SweepPoint>;
}

export function expandSweep(file: YamlFile, { sweep, ...data }: Record<string, unknown>): Expansion {
  const axes = axesIn(file, sweep, ['sweep']);
  if (axes.length === 0) throw file.errorAt(['sweep'], 'the sweep names no key.', EXAMPLE);
  const bases: unknown = data.variants ?? [{}];
  if (!Array.isArray(bases) || !bases.every(isRecord)) return { data, file, points: {} };
  const count = axes.reduce((product, { values }) => product * values.length, bases.length);
  if (count > MAX_VARIANTS)
    throw file.errorAt(
      ['sweep'],
      `this sweep makes ${count} variants, past the limit of ${MAX_VARIANTS}.`,
      'Use fewer values.',
    );
  const choices = axes.reduce<number[][]>(
    (all, { values }) => all.flatMap((chosen) => values.map((_, index) => [...chosen, index])),
    [[]],
  );
  const made = bases.flatMap((base, baseIndex) =>
    choices.map((chosen) => {
      const picks = axes.map((axis, position) => ({
        axis,
        index: chosen[position]!,
        value: axis.values[chosen[position]!],
      }));
      const baseName = data.variants ? String(base.name) : undefined;
      const name = [
        ...(baseName === undefined ? [] : [baseName]),
        ...picks.map(({ axis, index }) => labelsOf(axis)[index]),
      ].join('-');
      const variant = picks.reduce(
        (keys, { axis, value }) => withValue(keys, pathOfKey(axis.key), value),
        base,
      );
      const values = Object.fromEntries(picks.map(({ axis, value }) => [axis.key, asScalar(value)]));
      return { name, baseIndex, picks, variant: { ...variant, name }, point: { base: baseName, values } };
    }),
  );
  return {
    data: { ...data, variants: made.map(({ variant }) => variant) },
    points: Object.fromEntries(made.map(({ name, point }) => [name, point])),
    file: file.redirected((path) => {
      const [top, position, ...rest] = path;
      const own = top === 'variants' ? made[Number(position)] : undefined;
      if (!own) return path;
      const pick = own.picks.find(({ axis }) =>
        pathOfKey(axis.key).every((part, depth) => depth >= rest.length || part === rest[depth]),
      );
      if (pick) return [...pick.axis.at, pick.index];
      return data.variants ? ['variants', own.baseIndex, ...rest] : ['sweep'];
    }),
  };
}

/** A key may be dotted, or nested as it is in a variant. */
function axesIn(file: YamlFile, given: unknown, at: KeyPath): Axis[] {
  if (isRecord(given))
    return Object.entries(given).flatMap(([key, inner]) => axesIn(file, inner, [...at, key]));
  const key = at.slice(1).join('.');
  if (key === '' || !Array.isArray(given) || given.length < 2)
    throw file.errorAt(
      at,
      `${key || 'sweep'} needs ${key ? 'a list of at least two values' : 'a key and its values'}.`,
      EXAMPLE,
    );
  if (key === 'name') throw file.errorAt(at, 'a sweep names its variants itself.', EXAMPLE);
  if (KUBELET_FIELDS.includes(key.split('.')[0]!))
    throw file.errorAt(at, `${key} is a setting of the kubelet.`, `Did you mean kubelet.${key}?`);
  const texts = given.map((value) => String(asScalar(value)));
  const repeat = texts.findIndex((text, index) => texts.indexOf(text) !== index);
  if (repeat >= 0)
    throw file.errorAt([...at, repeat], `${key} has one of its values twice.`, 'List each value once.');
  return [{ key, at, values: given }];
}

/** The values themselves where all make good names, and otherwise their positions. */
function labelsOf({ key, values }: Axis): string[] {
  const labels = values.map((value) => (value === null ? 'unset' : String(asScalar(value))));
  const areNames = labels.every(
    (label) => /^[A-Za-z0-9][\w.+-]*$/.test(label) && label.length <= MAX_LABEL_LENGTH,
  );
  const isSecret = findSecrets(withValue({}, pathOfKey(key), values)).length > 0;
  if (areNames && !isSecret && new Set(labels).size === labels.length) return labels;
  return labels.map((_, index) => `value${index + 1}`);
}

function asScalar(value: unknown): Scalar {
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : (value as Scalar);
}
