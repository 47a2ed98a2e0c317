import { resolve } from 'node:path';
import { NodebenchError } from '../base/errors.js';
import { KUBELET_FIELDS } from './kubelet-fields.js';
import { isRuntimePath } from './runtime-keys.js';
import { pathOfKey, withValue } from './variant-keys.js';
import { YamlFile } from './yaml-file.js';

const EXAMPLE = 'For example: --variant static:kubelet.cpuManagerPolicy=static';

type Keys = Record<string, unknown>;

/** Reads `name:key=value,...` as the variant that a job file would hold. */
export function parseVariantFlag(text: string): Keys {
  const [name = '', settings] = text.split(/:(.*)/s);
  // Errors leave the values out: in text that does not parse, nothing tells where a secret ends.
  const flag = `--variant ${name.replace(/=.*/s, '=...')}`;
  const refuse = (problem: string, hint: string): Error =>
    new NodebenchError('input', `${flag}: ${problem}.`, { hint });
  if (name.includes('=')) throw refuse('its name is missing', EXAMPLE);
  // A comma starts a new setting only before a key, so that CPU lists keep theirs.
  const assignments = settings?.split(/,\s*(?=[A-Za-z][\w./-]*=)/) ?? [];
  return assignments.reduce<Keys>(
    (variant, assignment) => {
      const [key = '', value] = assignment.split(/=(.*)/s);
      if (!value) throw refuse(`${JSON.stringify(assignment)} is not key=value`, EXAMPLE);
      if (KUBELET_FIELDS.includes(key.split('.')[0]!))
        throw refuse(`${key} is a setting of the kubelet`, `Did you mean kubelet.${key}?`);
      return withValue(variant, pathOfKey(key), typed(key, value, `${flag}:${key}`));
    },
    { name },
  );
}

function typed(key: string, value: string, source: string): unknown {
  const [, runtimeKey] = /^runtime\.(.+)/.exec(key) ?? [];
  const isPath = runtimeKey ? isRuntimePath(runtimeKey, value) : /^kubelet(Binary|File|DropIns)$/.test(key);
  if (isPath) return value.startsWith('~/') ? value : resolve(value);
  if (key === 'kubeletArgs') return value.trim().split(/\s+/);
  return /^(kubelet\.|resources\.|pod\.|threads$)/.test(key) ? new YamlFile(source, value).data : value;
}
