import { scryptSync } from 'node:crypto';
import { isRecord, mapValues } from './record.js';

// The one place that decides what is a secret. Results get published, so all that is stored or printed passes here.

const SECRET_WORD =
  /(token|secret|passw(or)?d|passphrase|requirepass|credentials?|apikey|authorization|cookie)\d*$|^(pass|auth|pat)$/;
const KEY_KINDS = /^(api|access|private|secret|license|signing|encryption|auth)$/;
/** Beside one of these, a name is about a secret, or about the tokens of a text, and holds none. */
const HARMLESS_WORD =
  /^(file|env|path|dir|name|ref|url|type|mode|policy|strategy|ttl|max|min|num|count|limit|length|size|per|enabled?)$/;
const HIDDEN = /^\(hidden(:[\da-f]+)?\)$/;
/** Where a secret may turn up again without its name, as a parameter does in the arguments. */
const ECHOING_KEYS = new Set(['args', 'command', 'env', 'value', 'message', 'reason']);
const MIN_ECHO_LENGTH = 4;

/** What stands for a secret where no change can be told. */
export const UNMARKED = '(hidden)';

/** `isDeclared` for the data of a Secret; any other is known only by its name. */
type Replace = (secret: string, isDeclared?: boolean) => string;

/** A copy in which each secret is a mark that changes when the secret does. Hiding twice changes nothing. */
export function hideSecrets<Data>(data: Data): Data {
  const echoes = findSecrets(data)
    .filter(({ length }) => length >= MIN_ECHO_LENGTH)
    .sort((a, b) => b.length - a.length);
  const hideEchoes = (text: string): string =>
    text
      .split(/(\(hidden:[\da-f]+\))/)
      .map((part) => {
        const secret = HIDDEN.test(part) ? undefined : echoes.find((each) => part.includes(each));
        return secret ? part.split(secret).map(hideEchoes).join(markOf(secret)) : part;
      })
      .join('');
  return replaceSecrets(data, markOf, hideEchoes) as Data;
}

/** Every value that `hideSecrets` would hide, but for those known only by name that are shorter than this. */
export function findSecrets(data: unknown, minLength = 0): string[] {
  const found = new Set<string>();
  const note: Replace = (secret, isDeclared) => {
    if (isDeclared || secret.length >= minLength) found.add(secret);
    return secret;
  };
  replaceSecrets(data, note, String);
  return [...found].filter((secret) => secret !== '' && !HIDDEN.test(secret));
}

/** The parts of a text around its hidden values: only one if it has none. */
export function splitAtHidden(text: string): string[] {
  return text.split(/\(hidden(?::[\da-f]+)?\)/);
}

/** Hides what text gives away by itself: a URL's login or signature, a header, NAME=value. */
export function hideSecretsInText(text: string, replace: Replace = markOf): string {
  const ifSecret = (whole: string, lead: string, name: string, value: string): string =>
    isSecretName(name) ? lead + replace(value) : whole;
  // A whole argument, whose value may hold commas and spaces.
  const [, flag, argument = ''] = /^--([\w-]{1,100})=(.*)$/s.exec(text) ?? [];
  if (flag && isSecretName(flag)) return `--${flag}=${replace(argument)}`;
  return text
    .replace(/(?<=\w:\/\/)(?:[^/\s]+|[^/\s:@]{0,200}:(?!\d+\/)[^\s@]{1,500})(?=@)/g, (login) =>
      replace(login),
    )
    .replace(/(?<=[?&](?:key|sig|[\w-]{0,20}signature)=)[^\s,&"']+/gi, (value) => replace(value))
    .replace(/(?<![\w-])(([\w-]{1,100})=)(?=([^\s,&"']+))/g, (whole, _, name: string) =>
      isSecretName(name) ? `${whole}\0` : whole,
    )
    .replace(/\0([^\s,&"']+)/g, (_, value: string) => replace(value.replaceAll('\0', '')))
    .replace(/(?<![\w-])((authorization|cookie|x-[\w-]{1,100}): *)([^\n"']+)/gi, ifSecret)
    .replace(/(?<![\w-])(--([\w-]{1,100}) +)([^\s"'-][^\s"']*)/g, ifSecret);
}

/** A Secret without its values. Loosely matched, since one with a typo in its kind holds secrets all the same. */
export function hideSecretObject<Object extends Record<string, unknown>>(
  object: Object,
  replace: Replace,
): Object {
  if (!/^secrets?$/i.test(String(object.kind)) || !isRecord(object.metadata)) return object;
  const hidden = (owner: Record<string, unknown>, key: string): object =>
    isRecord(owner[key])
      ? { [key]: mapValues(owner[key], (value) => replace(String(value), key !== 'annotations')) }
      : {};
  const { apiVersion, kind, type, immutable, metadata } = object;
  return {
    apiVersion,
    kind,
    type,
    immutable,
    // kubectl keeps a copy of the whole object in an annotation.
    metadata: { ...metadata, ...hidden(metadata, 'annotations') },
    ...hidden(object, 'data'),
    ...hidden(object, 'stringData'),
  } as unknown as Object;
}

function replaceSecrets(data: unknown, replace: Replace, inEchoes: (text: string) => string): unknown {
  const walk = (value: unknown, key: string, isSecret: boolean, mayEcho: boolean): unknown => {
    if (typeof value === 'number' && isSecret) return replace(String(value));
    if (typeof value === 'string')
      return isSecret ? replace(value) : hideSecretsInText(mayEcho ? inEchoes(value) : value, replace);
    if (Array.isArray(value)) {
      const followsFlag = (index: number): boolean =>
        /^--[\w-]+$/.test(String(value[index - 1])) &&
        isSecretName(String(value[index - 1])) &&
        !String(value[index]).startsWith('--');
      return value.map((item, index) => walk(item, key, isSecret || followsFlag(index), mayEcho));
    }
    if (!isRecord(value)) return value;
    const object = hideSecretObject(value, replace);
    if (object !== value) return object;
    return mapValues(value, (inner, name) => {
      const isPair = typeof value.name === 'string' && 'value' in value;
      const isHeader = /headers?$/i.test(key);
      if (isPair && name === 'name') return inner;
      const named = isHeader || isSecretName(isPair && name === 'value' ? String(value.name) : name);
      return walk(inner, name, named, mayEcho || ECHOING_KEYS.has(name));
    });
  };
  return walk(data, '', false, false);
}

function isSecretName(name: string): boolean {
  // The kubelet's header list, as a setting or as a flag.
  if (/url-?headers?$/i.test(name)) return true;
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/);
  const at = words.findIndex(
    (word, index) =>
      SECRET_WORD.test(word) ||
      (word === 'pwd' && index > 0) ||
      (word === 'key' && KEY_KINDS.test(words[index - 1] ?? '')),
  );
  const isCounted = /^(max|min|num|per)$/.test(words[0]!) || words[at - 1] === 'per';
  return at >= 0 && !isCounted && !words.slice(at + 1).some((word) => HARMLESS_WORD.test(word));
}

const marks = new Map<string, string>();

/** Slow to compute and only 20 bits long, so that it shows a change and says little of the value. */
export function markOf(secret: string): string {
  if (secret === '' || HIDDEN.test(secret)) return secret;
  if (!marks.has(secret))
    marks.set(secret, `(hidden:${scryptSync(secret, 'nodebench', 3, { N: 8192 }).toString('hex').slice(1)})`);
  return marks.get(secret)!;
}
