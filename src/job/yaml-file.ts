import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type Document } from 'yaml';
import type { z } from 'zod';
import { hasErrno, messageOf, NodebenchError } from '../base/errors.js';
import { describeIssue } from './schema-issues.js';

export const MAX_FILE_BYTES = 256 * 1024;
export const MAX_NESTING = 32;
export const MAX_ALIAS_USES = 1000;

export type KeyPath = readonly PropertyKey[];

const SYNTAX_HINTS: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Keep one of the two.',
  MULTIPLE_DOCS: 'Keep one document in the file.',
};

// What comes along when a job is copied from a web page or a chat.
const PASTING_HINTS: [RegExp, string][] = [
  [/^```/m, 'The file has Markdown fences (```); remove those lines.'],
  [/\u00a0/, 'The file has no-break spaces; replace them with plain ones.'],
];

/** A YAML or JSON file that can say on which line a value stands. */
export class YamlFile {
  readonly path: string;
  readonly data: unknown;
  #outsidePlaces = new Map<PropertyKey | undefined, (path: KeyPath) => string>();
  readonly #lines = new LineCounter();
  readonly #document: Document;
  readonly #text: string;
  #redirect = (path: KeyPath): KeyPath => path;

  static async read(path: string): Promise<YamlFile> {
    const bytes = await buffer(createReadStream(path, { end: MAX_FILE_BYTES })).catch((cause: unknown) => {
      const reason = hasErrno(cause, 'ENOENT') ? 'there is no such file' : messageOf(cause);
      throw new NodebenchError('input', `Cannot read ${path}: ${reason}.`, { cause });
    });
    if (bytes.length > MAX_FILE_BYTES) {
      throw new NodebenchError('input', `${path} is larger than the limit of ${MAX_FILE_BYTES / 1024} KiB.`);
    }
    return new YamlFile(path, decode(path, bytes));
  }

  constructor(path: string, text: string) {
    this.path = path;
    this.#text = text;
    this.#document = parseDocument(text.replace(/\r\n?/g, '\n'), {
      lineCounter: this.#lines,
      merge: true,
      prettyErrors: false,
      logLevel: 'error',
    });
    const [error] = this.#document.errors;
    if (error?.code === 'RESOURCE_EXHAUSTION') throw this.#tooDeep();
    if (error) {
      const hint =
        PASTING_HINTS.find(([sign]) => sign.test(text))?.[1] ??
        SYNTAX_HINTS[error.code] ??
        'Check the indentation, quotes and brackets at or just before this line.';
      const cause = error.code === 'MULTIPLE_DOCS' ? 'The file holds several documents' : error.message;
      throw new NodebenchError('input', `${this.#place(error.pos[0])}: YAML syntax error: ${cause}.`, {
        hint,
      });
    }
    this.#normalise();
    try {
      this.data = this.#document.toJS({ maxAliasCount: MAX_ALIAS_USES });
    } catch (cause) {
      throw this.errorAt(
        [],
        messageOf(cause),
        `Define each anchor before its use; aliases may expand ${MAX_ALIAS_USES} times.`,
      );
    }
  }

  /** Checks `data`, which is this file's own or an amended copy. */
  parse<Schema extends z.ZodType>(schema: Schema, data: unknown = this.data): z.output<Schema> {
    const result = schema.safeParse(data, { reportInput: true });
    if (result.success) return result.data;
    // A misspelt key also shows as a missing one, and is the better thing to report.
    const { issues } = result.error;
    const { path, message, hint } = describeIssue(
      issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]!,
      schema,
    );
    throw this.errorAt(path, message, hint);
  }

  /** The same file, for data that was put together from several places in it. */
  redirected(redirect: (path: KeyPath) => KeyPath): YamlFile {
    const copy = new YamlFile(this.path, this.#text);
    copy.#redirect = redirect;
    copy.#outsidePlaces = this.#outsidePlaces;
    return copy;
  }

  /** From now on, errors under this top-level key name `place`, where its value really came from. */
  attribute(key: string, place: (path: KeyPath) => string): void {
    this.#outsidePlaces.set(key, place);
  }

  /** Points at the deepest part of the path that the file has. */
  errorAt(path: KeyPath, message: string, hint?: string): NodebenchError {
    const outside = this.#outsidePlaces.get(path[0]);
    if (outside) return new NodebenchError('input', `${outside(path)}: ${message}`, { hint });
    let node: unknown = this.#document.contents;
    let offset = isNode(node) ? node.range?.[0] : 0;
    for (const key of this.#redirect(path)) {
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
        : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      const marker = pair?.key ?? node;
      if (!isNode(marker)) break;
      offset = marker.range?.[0];
    }
    return new NodebenchError('input', `${this.#place(offset ?? 0)}: ${message}`, { hint });
  }

  #place(offset: number): string {
    return `${this.path}:${Math.max(1, this.#lines.linePos(offset).line)}`;
  }

  #tooDeep(): NodebenchError {
    return new NodebenchError(
      'input',
      `${this.path} is nested deeper than the limit of ${MAX_NESTING} levels.`,
    );
  }

  #normalise(): void {
    visit(this.#document, {
      Collection: (_key, _node, ancestors) => {
        if (ancestors.filter((ancestor) => isMap(ancestor) || isSeq(ancestor)).length >= MAX_NESTING)
          throw this.#tooDeep();
      },
      Alias: (_key, alias, ancestors) => {
        const anchored = alias.resolve(this.#document);
        if (anchored && ancestors.includes(anchored)) throw this.#tooDeep();
      },
      Pair: (_key, { key, value }) => {
        // As numbers, version 1.30 would become 1.3, and a variant named after it too.
        const isText = isScalar(key) && (key.value === 'kubernetes' || key.value === 'name');
        if (isText && isScalar(value) && typeof value.value === 'number') value.value = value.source;
      },
    });
  }
}

function decode(path: string, bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new NodebenchError('input', `${path} is not UTF-8 text.`, { hint: 'Save it as UTF-8.', cause });
  }
}
