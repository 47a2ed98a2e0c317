import { z } from 'zod';
import { isRecord } from '../base/record.js';
import { suggest } from '../base/suggestion.js';

export interface Problem {
  path: readonly PropertyKey[];
  message: string;
  hint?: string | undefined;
}

const TYPE_NAMES: Record<string, string> = {
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
  array: 'a list',
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
};

const SIZING =
  'Write `resources: { requests: ..., limits: ... }` on a workload or a variant, or `cpus` and `memory` for both at once.';
const WHOLE_POD =
  "Name a file with the whole pod as the workload's `manifest`, or put fields of the pod's spec under `pod`.";

/** Where the parts of a pod's manifest, which people bring along, belong. */
const POD_KEY_HINTS = new Map<unknown, string>([
  ...['resources', 'requests', 'limits'].map((key) => [key, SIZING] as const),
  ...['spec', 'containers', 'initContainers', 'sidecar', 'sidecars'].map((key) => [key, WHOLE_POD] as const),
]);

const MISSING_KEY_HINTS = new Map([
  [
    'variants',
    'List what to compare, like `variants: [{ name: none }, { name: static, kubelet: { cpuManagerPolicy: static } }]`.',
  ],
  ['workloads', 'List what to run, like `workloads: [{ name: npb-cg }]`.'],
]);

/** A schema's complaint, in the words of the file's author. */
export function describeIssue(issue: z.core.$ZodIssue, schema: z.ZodType): Problem {
  const { path } = issue;
  const subject = path.length > 0 ? z.core.toDotPath(path) : 'the file';
  const problem = (message: string, hint?: string): Problem => ({
    path,
    message: `${subject} ${message}.`,
    hint,
  });
  // A union that is told apart by one key reports the whole mapping, with that key's path.
  const key = issue.code === 'invalid_union' ? issue.discriminator : undefined;
  const found = describeValue(key !== undefined && isRecord(issue.input) ? issue.input[key] : issue.input);
  if (issue.input === undefined && issue.code !== 'custom')
    return problem('is missing', MISSING_KEY_HINTS.get(subject) ?? 'Add it.');
  switch (issue.code) {
    case 'unrecognized_keys': {
      const key = issue.keys.find((each) => POD_KEY_HINTS.has(each)) ?? issue.keys[0]!;
      const known = keysAt(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }), path);
      const describesPods = known.includes('memory') || known.includes('kubelet');
      const hint = (describesPods && POD_KEY_HINTS.get(key)) || suggest(key, known);
      return {
        path: [...path, key],
        message: `unknown key ${JSON.stringify(key)}${path.length > 0 ? ` in ${subject}` : ''}.`,
        hint,
      };
    }
    case 'invalid_type':
      return problem(
        `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}, and is ${found}`,
        typeHint(issue),
      );
    case 'invalid_value':
      return problem(`cannot be ${found}`, suggest(String(issue.input), issue.values.map(String)));
    case 'too_small':
      return problem(
        issue.origin === 'number'
          ? `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}, and is ${found}`
          : 'must not be empty',
      );
    case 'too_big':
      return problem(`is past the limit of ${issue.maximum}`);
    case 'invalid_key':
      return problem('is not a valid name', POD_KEY_HINTS.get(path.at(-1)) ?? issue.issues[0]?.message);
    default:
      return problem(
        found === 'a mapping' ? 'is not complete or not consistent' : `cannot be ${found}`,
        issue.message,
      );
  }
}

function typeHint({ expected, input, path }: z.core.$ZodIssueInvalidType): string | undefined {
  if (expected === 'record') return 'Write one `key:` a line, with its value if it has one.';
  if (input === null && path.length > 0) return 'Give it a value, or remove it.';
  const wantsScalar = ['number', 'int', 'boolean'].includes(expected);
  const isQuoted = typeof input === 'string' && /^(-?[\d.]+|true|false)$/.test(input);
  return wantsScalar && isQuoted ? 'Remove the quotes.' : undefined;
}

function describeValue(value: unknown): string {
  if (value === null) return 'empty';
  if (Array.isArray(value)) return 'a list';
  return isRecord(value) ? 'a mapping' : JSON.stringify(value)?.slice(0, 80);
}

function keysAt(schema: unknown, path: readonly PropertyKey[], root = schema): string[] {
  if (!isRecord(schema)) return [];
  if (typeof schema.$ref === 'string' && isRecord(root) && isRecord(root.$defs))
    return keysAt(root.$defs[schema.$ref.replace('#/$defs/', '')], path, root);
  const [key, ...rest] = path;
  const options = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(options)) {
    return [...new Set(options.flatMap((option) => keysAt(option, path, root)))];
  }
  const properties = isRecord(schema.properties) ? schema.properties : {};
  if (key === undefined) return Object.keys(properties);
  return keysAt(properties[String(key)] ?? schema.items ?? schema.additionalProperties, rest, root);
}
