import { existsSync } from 'node:fs';
import { mapValues } from '../base/record.js';
import { suggest } from '../base/suggestion.js';
import { pathFrom } from '../job/load.js';
import type { KeyPath, YamlFile } from '../job/yaml-file.js';
import type { Definition } from './definition.js';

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
    if (param.type === 'folder') {
      const folder = value ? pathFrom(file, value) : '';
      if (folder && !existsSync(`${folder}/.`))
        throw refuse(`there is no folder ${folder}.`, 'Paths are relative to this file.');
      return folder;
    }
    if (value === undefined)
      throw refuse(`${definition.name} needs the parameter ${name}.`, 'Add it under params.');
    const choices = Object.keys(param.choices ?? {});
    if (param.choices && !choices.includes(value)) {
      throw refuse(
        `${definition.name} has no ${name} ${JSON.stringify(value)}.`,
        `Use one of: ${choices.join(', ')}.`,
      );
    }
    return value;
  });
}

/** Replaces each `{{name}}` that is a parameter. */
export function fillIn(template: string, params: Readonly<Record<string, string>>): string {
  return template.replace(/\{\{\s*([\w-]+)\s*\}\}/g, (whole, name: string) =>
    Object.hasOwn(params, name) ? params[name]! : whole,
  );
}
