import type { z } from 'zod';
import { editorSchemas } from '../schemas.js';

type Schema = z.core.JSONSchema.JSONSchema;

/** Keys whose name says it all. Any other needs a description, or keys below it. */
const PLAIN = new Set(['apiVersion', 'description', 'min', 'max', 'provider']);
/** Their own description, or a section of their own, covers the keys below them. */
const CLOSED = new Set(
  'addons build choices configMaps images load metricSources neighbour pod resources secrets target targets variants workloads'.split(
    ' ',
  ),
);

/** The keys of job and workload files, as Markdown sections. */
export function keySections(): string {
  const schemas = editorSchemas();
  const job = JSON.parse(schemas['job.schema.json']!) as Schema;
  const below = (key: string): Schema => contentOf(job.properties![key] as Schema);
  const shown = new Set<string>();
  const section = (title: string, schema: Schema): string => `## ${title}\n\n${keyList(schema, shown)}`;
  const overrides = Object.keys(job.definitions!['overrides']!.properties!);
  return [
    section('Job', job),
    section('Variant', below('variants')),
    section('Workload entry', below('workloads')),
    section('workload.yaml', JSON.parse(schemas['workload.schema.json']!) as Schema),
    section('Add-on', below('addons')),
    section('Metric source', below('metricSources')),
    ...(below('target').oneOf ?? []).flatMap(({ properties, ...rest }) => {
      const { provider, ...own } = properties as Record<string, Schema>;
      if (Object.keys(own).length === 0) return [];
      const title = `Target: ${String(provider!.const)}${provider!.description ? ' (experimental)' : ''}`;
      return [section(title, { ...rest, properties: own })];
    }),
    `## Overrides\n\nA target may override ${overrides.map(code).join(', ')}.`,
  ].join('\n\n');
}

/** A key that `shown` holds with the same meaning is only named. */
export function keyList(schema: Schema, shown = new Set<string>(), indent = ''): string {
  const lines: string[] = [];
  const repeated: string[] = [];
  for (const [name, key] of Object.entries((schema.properties ?? {}) as Record<string, Schema>)) {
    if (name === '$schema') continue;
    const inner = CLOSED.has(name) ? {} : contentOf(key);
    if (!key.description && !inner.properties && !PLAIN.has(name))
      throw new Error(`The key ${name} has no description. Give it one in its schema.`);
    const text = meaningOf(key, schema.required?.includes(name) ?? false);
    const identity = JSON.stringify([name, text, Object.keys(inner.properties ?? {})]);
    // Sending a reader back is worth it only for more than a few words.
    if (shown.has(identity) && (inner.properties || text.length > 40 || indent === '') && name !== 'name') {
      repeated.push(code(name));
      continue;
    }
    shown.add(identity);
    lines.push(`${indent}- ${code(name)}${text && `: ${text}`}`);
    if (inner.properties) lines.push(keyList(inner, shown, `${indent}  `));
  }
  if (repeated.length > 0) lines.push(`${indent}- As above: ${repeated.join(', ')}.`);
  return lines.join('\n');
}

/** What a list or a mapping by name holds; otherwise the schema itself. */
function contentOf(schema: Schema): Schema {
  const inner =
    schema.items ?? (schema.properties ? undefined : schema.additionalProperties) ?? schema.anyOf?.[0];
  return typeof inner === 'object' && !Array.isArray(inner) ? contentOf(inner) : schema;
}

function meaningOf(key: Schema, isRequired: boolean): string {
  const choices = contentOf(key).enum?.map((choice) => code(String(choice)));
  const defaults = [key.default ?? []]
    .flat()
    .filter((value) => typeof value !== 'object')
    .map(String);
  return [
    isRequired && 'Required.',
    choices && `${choices.join(', ')}.`,
    key.description,
    defaults.length > 0 && `Default: ${defaults.map((value) => code(value)).join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function code(text: string): string {
  return `\`${text}\``;
}
