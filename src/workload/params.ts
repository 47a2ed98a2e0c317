import { mapValues } from '../base/record.js';
import { likelyMeant, suggest } from '../base/suggestion.js';
import type { KeyPath, YamlFile } from '../job/yaml-file.js';
import type { Definition } from './definition.js';
import { existingPath } from './source.js';

const PLACEHOLDER = /\{\{\s*([\w-]+)\s*\}\}/g;

/** Every parameter's value. A folder is an absolute path, or empty. */
export function resolveParams(
  definition: Definition,
  given: Record<string, string>,
  file: YamlFile,
  path: KeyPath,
): Record<string, string> {
  const known = Object.keys(definition.params);
  const unknown = Object.keys(given).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const hint = known.length > 0 ? suggest(unknown, known) : 'It takes none.';
    throw file.errorAt([...path, unknown], `${definition.name} has no parameter ${unknown}.`, hint);
  }
  return mapValues(definition.params, (param, name) => {
    const refuse = (message: string, hint?: string): Error => file.errorAt([...path, name], message, hint);
    const value = given[name] ?? param.default;
    if (param.type === 'folder') return value ? existingPath(file, [...path, name], value, 'folder') : '';
    if (value === undefined)
      throw refuse(`${definition.name} needs the parameter ${name}.`, 'Add it under params.');
    const choices = Object.keys(param.choices ?? {});
    if (param.choices && !choices.includes(value)) {
      throw refuse(
        `${definition.name} has no ${name} ${JSON.stringify(value)}.`,
        `Use one of: ${choices.join(', ')}.`,
      );
    }
    if (!param.type) return value;
    if (!isNumberWithin(value, param)) {
      const range = `${param.min === undefined ? '' : ` from ${param.min}`}${param.max === undefined ? '' : ` up to ${param.max}`}`;
      const hint = `Give a ${param.type === 'integer' ? 'whole ' : ''}number${range}.`;
      throw refuse(`${name} of ${definition.name} cannot be ${JSON.stringify(value)}.`, hint);
    }
    // 1e3 and 1000.0 reach the program as 1000.
    return String(Number(value));
  });
}

function isNumberWithin(
  value: string,
  { type, min = -Infinity, max = Infinity }: Definition['params'][string],
): boolean {
  const number = value.trim() === '' ? NaN : Number(value);
  return (
    (type === 'integer' ? Number.isSafeInteger : Number.isFinite)(number) && number >= min && number <= max
  );
}

/** Other `{{words}}` pass through, as they may be the program's own templates. */
export function refuseMisspeltParams(
  { params }: Definition,
  fields: Pick<Definition, 'command' | 'args' | 'env'>,
  file: YamlFile,
  path: KeyPath,
): void {
  for (const key of ['command', 'args', 'env'] as const) {
    for (const [, name = ''] of Object.values(fields[key] ?? {})
      .join('\0')
      .matchAll(PLACEHOLDER)) {
      const meant = Object.hasOwn(params, name) ? undefined : likelyMeant(name, Object.keys(params));
      if (meant)
        throw file.errorAt([...path, key], `there is no parameter ${name}.`, `Did you mean ${meant}?`);
    }
  }
}

/** Replaces each `{{name}}` that is a parameter. */
export function fillIn(template: string, params: Readonly<Record<string, string>>): string {
  return template.replace(PLACEHOLDER, (whole, name: string) =>
    Object.hasOwn(params, name) ? params[name]! : whole,
  );
}
