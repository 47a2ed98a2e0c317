import { parseDurationMs } from '../base/duration.js';
import { parseBytes } from '../base/quantity.js';
import { isRecord, mapValues } from '../base/record.js';
import {
  BOOLEAN_FIELDS,
  CPU_OPTIONS,
  DURATION_FIELDS,
  LIST_FIELDS,
  NESTED_FIELDS,
  NUMBER_FIELDS,
  TEXT_MAP_FIELDS,
} from './kubelet-fields.js';

// The kubelet's own files are YAML 1.1, where yes and off are truth values; its options take Go's 1 and t.
const TRUE = /^(true|t|1|yes|y|on)$/i;
const FALSE = /^(false|f|0|no|n|off)$/i;

/** Refuses a value, given its name, such as `featureGates.MemoryQoS`, and what it should have been. */
export type RefuseType = (name: string, value: unknown, expected: string) => Error;

/** A setting in the type that the kubelet reads: people write `true` for its `"true"`, and the reverse. */
export function asKubeletType(field: string, value: unknown, refuse: RefuseType): unknown {
  const asBoolean = (given: unknown, name: string): boolean => {
    const truth = truthOf(given);
    if (truth === undefined) throw refuse(name, given, 'true or false');
    return truth;
  };
  const eachEntry = (convert: (entry: unknown, name: string, key: string) => unknown): unknown => {
    if (!isRecord(value)) throw refuse(field, value, 'a mapping, written { key: value }');
    const entries = Object.entries(value).filter(([, entry]) => entry !== null);
    return mapValues(Object.fromEntries(entries), (entry, key) => convert(entry, `${field}.${key}`, key));
  };

  if (field === 'reservedSystemCPUs') return Array.isArray(value) ? value.join(',') : asText(value);
  if (LIST_FIELDS.includes(field) && !Array.isArray(value))
    throw refuse(field, value, 'a list, written [a, b]');
  if (Object.hasOwn(NESTED_FIELDS, field) && !isRecord(value))
    throw refuse(field, value, `a mapping with keys such as ${NESTED_FIELDS[field]![0]}`);
  if (field === 'featureGates') return eachEntry(asBoolean);
  if (BOOLEAN_FIELDS.includes(field)) return asBoolean(value, field);
  if (TEXT_MAP_FIELDS.includes(field)) {
    return eachEntry((entry, name, key) => {
      if (CPU_OPTIONS.includes(key) || key === 'prefer-closest-numa-nodes')
        return `${asBoolean(entry, name)}`;
      const text = asText(entry);
      const isBudget = field === 'kubeReserved' || field === 'systemReserved';
      if (typeof text === 'string' && (!isBudget || parseBytes(text) !== undefined)) return text;
      throw refuse(name, entry, isBudget ? 'a quantity like 500m or 1Gi' : 'a single value');
    });
  }
  if (NUMBER_FIELDS.includes(field)) {
    const number = typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
    if (typeof number !== 'number') throw refuse(field, value, 'a number');
    if (field !== 'memoryThrottlingFactor' && !Number.isInteger(number))
      throw refuse(field, value, 'a whole number');
    return number;
  }
  if (DURATION_FIELDS.includes(field)) {
    if (value === 0 || value === '0') return '0s';
    if (typeof value !== 'string' || parseDurationMs(value) === undefined)
      throw refuse(field, value, 'a duration with its unit, like 10s or 100ms');
  }
  return value;
}

export function truthOf(value: unknown): boolean | undefined {
  const text = asText(value);
  if (typeof text !== 'string') return undefined;
  return TRUE.test(text) || (FALSE.test(text) ? false : undefined);
}

function asText(value: unknown): unknown {
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
}
