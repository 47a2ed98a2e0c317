import { BOOLEAN_FIELDS, LIST_FIELDS, TEXT_MAP_FIELDS } from './kubelet-fields.js';
import { FLAG_SETTINGS, HOST_FLAGS, KUBELET_FLAGS, SWITCHES } from './kubelet-flag-names.js';
import { belongsToHost } from './kubelet-host.js';

const KEY_INSTEAD: Record<string, string> = { config: 'kubeletFile', 'config-dir': 'kubeletDropIns' };
const FLAG = /^(?:--([\w.-]+)(?:=(.*))?|-(v)=?(\d+)?)$/s;

type Refuse = (message: string, hint?: string) => Error;

export interface Flag {
  name: string;
  /** Absent for a switch that is just named. */
  value: string | undefined;
  /** The path of the setting that it overrides. */
  setting: string | undefined;
  refuse: Refuse;
}

/** Reads a list of arguments as the kubelet does. `refusalAt` names the line of one. */
export function parseFlags(args: readonly string[], refusalAt: (index: number) => Refuse): Flag[] {
  const flags: Flag[] = [];
  for (let index = 0; index < args.length; index++) {
    const refuse = refusalAt(index);
    const argument = args[index]!;
    const [, long, joined, short, level] = FLAG.exec(argument) ?? [];
    const name = (long ?? short)?.replaceAll('_', '-');
    if (!name || /\s--\w/.test(argument)) {
      throw refuse(
        `${JSON.stringify(argument)} is not one flag.`,
        "Write each as --name=value. In [ ], quote a flag that holds a comma: '--feature-gates=A=true,B=true'.",
      );
    }
    if (name === 'help' || name === 'version') throw refuse(`with --${name} the kubelet does not run.`);
    if (Object.hasOwn(KEY_INSTEAD, name))
      throw refuse(`nodebench writes the kubelet's --${name} itself.`, `Name yours as ${KEY_INSTEAD[name]}.`);
    const setting = FLAG_SETTINGS.get(name);
    const isSwitch = SWITCHES.includes(name) || BOOLEAN_FIELDS.includes(setting ?? '');
    let value = joined ?? level;
    if (value === undefined && !isSwitch) {
      if (/^(?!-[a-z-])/.test(args[index + 1] ?? '--')) value = args[++index];
      else if (KUBELET_FLAGS.includes(name))
        throw refuse(`--${name} needs a value.`, `Write --${name}=VALUE.`);
    }
    flags.push({ name, value, setting, refuse });
  }
  return flags;
}

export function isHostFlag({ name, setting = '' }: Flag): boolean {
  return HOST_FLAGS.includes(name) || belongsToHost(setting);
}

export function formatFlag({ name, value }: Flag): string {
  return value === undefined ? `--${name}` : `--${name}=${value}`;
}

/** What the flags of one setting make of it, as a file would say it. Repeats add to a list or a mapping. */
export function valueOfFlags(setting: string, flags: readonly Flag[]): unknown {
  const items = (separator: string): { item: string; flag: Flag }[] =>
    flags.flatMap((flag) =>
      (flag.value ?? '')
        .split(separator)
        .flatMap((item) => (item.trim() ? [{ item: item.trim(), flag }] : [])),
    );
  if (LIST_FIELDS.includes(setting)) return items(',').map(({ item }) => item);
  if (setting === 'featureGates' || TEXT_MAP_FIELDS.includes(setting)) {
    const sign = setting === 'evictionHard' || setting === 'evictionSoft' ? '<' : '=';
    return Object.fromEntries(items(',').map(({ item, flag }) => pairOf(item, sign, flag)));
  }
  if (setting === 'reservedMemory') {
    return items(';').map(({ item, flag }) => {
      const [, numaNode, limits] = /^(\d+):(.+)$/.exec(item) ?? [];
      if (!limits) throw flag.refuse(`--${flag.name} cannot read ${item}.`, 'Write it like 0:memory=1Gi.');
      const pairs = limits.split(',').map((limit) => pairOf(limit, '=', flag));
      return { numaNode: Number(numaNode), limits: Object.fromEntries(pairs) };
    });
  }
  const { value = 'true' } = flags.at(-1)!;
  return setting === 'authentication.webhook.enabled' ? /^[t1]/i.test(value) : value;
}

function pairOf(item: string, sign: string, { name, refuse }: Flag): [string, string] {
  const at = item.indexOf(sign);
  if (at < 1) throw refuse(`--${name} cannot read ${item}.`, `Write each entry as name${sign}value.`);
  return [item.slice(0, at).trim(), item.slice(at + 1).trim()];
}
