import { parse, stringify, TomlError } from 'smol-toml';
import { NodebenchError } from '../base/errors.js';
import { isRecord } from '../base/record.js';

export type TomlTable = Record<string, unknown>;

/** Besides any that holds a path. They tie containerd to its host, and `registry` and `headers` hold passwords. */
const HOST_KEYS = new Set(
  `imports disabled_plugins required_plugins proxy_plugins stream_processors cgroup root state temp root_path
  address tcp_address registry headers sandbox_image pinned_images disable_apparmor restrict_oom_score_adj
  oom_score SystemdCgroup systemd_cgroup ShimCgroup`.split(/\s+/),
);

/** With any other value, pods would run on a program that the results do not name. */
const RUNTIME_CHOICES: Record<string, RegExp> = {
  'containerd.default_runtime_name': /^runc$/,
  'runc.runtime_type': /^io\.containerd\.runc\.v2$/,
  'runc.runtime_path': /^$/,
  'runc.options.BinaryName': /(^|\/)runc$/,
  'default_runtime.runtime_type': /^$/,
};

/** Integers are bigints, since containerd refuses 1 where it expects 1.0. */
export const parseToml = (text: string): TomlTable => parse(text, { integersAsBigInt: true });
export const formatToml = (table: TomlTable): string => stringify(table, { numbersAsFloat: true });

/** The part of a user's config.toml that a node takes, and the dotted keys for which it keeps its own values. */
export function nodeSettingsIn(path: string, text: string): { config: string; replaced: string[] } {
  const refuse = (problem: string, hint: string): Error =>
    new NodebenchError('input', `${path} ${problem}.`, { hint });
  const table = parseFile(path, text);
  const plugins = Object.keys(isRecord(table.plugins) ? table.plugins : {});
  const hasSplitCri = plugins.some((name) => name.startsWith('io.containerd.cri.v1.'));
  const version = table.version ?? (hasSplitCri ? 3n : 2n);
  if ((version !== 2n && version !== 3n) || plugins.some((name) => !name.includes('.')))
    throw refuse(
      'is not in version 2 or 3 of the format',
      'Start from the output of `containerd config default`.',
    );

  const replaced: string[] = [];
  const keep = (from: TomlTable, parents: string[]): TomlTable => {
    const kept: TomlTable = {};
    for (const [key, value] of Object.entries(from)) {
      const name = [...parents, key].join('.');
      const allowed = Object.entries(RUNTIME_CHOICES).find(([ending]) => name.endsWith(`.${ending}`))?.[1];
      const isHosts = HOST_KEYS.has(key) || [value].flat().some(isPath);
      if (value === '') continue;
      if (allowed && (typeof value !== 'string' || !allowed.test(value)))
        throw refuse(`chooses a runtime with ${name}`, 'Remove that key, and set `runtime.oci` in the job.');
      if (isHosts && isSet(value)) replaced.push(name);
      if (isHosts || allowed) continue;
      const setting = isRecord(value) ? keep(value, [...parents, key]) : value;
      if (!isRecord(setting) || Object.keys(setting).length > 0) kept[key] = setting;
    }
    return kept;
  };
  return { config: formatToml({ ...keep(table, []), version }), replaced };
}

function parseFile(path: string, text: string): TomlTable {
  try {
    return parseToml(text);
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    throw new NodebenchError('input', `${path}:${cause.line}: ${cause.message.split('\n')[0]}.`, { cause });
  }
}

function isPath(value: unknown): boolean {
  return typeof value === 'string' && value.startsWith('/');
}

function isSet(value: unknown): boolean {
  return typeof value === 'object' && value ? Object.values(value).some(isSet) : Boolean(value);
}
