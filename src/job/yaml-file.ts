import { createReadStream, readFileSync, statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { isMap, isScalar, isSeq, visit, type Document } from 'yaml';
import type { z } from 'zod';
import { hasErrno, messageOf, NodebenchError } from '../base/errors.js';
import { describeIssue } from './schema-issues.js';
import { offsetOf, YamlDocuments } from './yaml-documents.js';

const MAX_FILE_BYTES = 256 * 1024;
const MAX_NESTING = 32;

/** Keys whose value is text, and keys whose entries are. */
const TEXT_KEYS = new Set<unknown>(['kubernetes', 'name', 'as', 'workload', 'default']);
const TEXT_COLLECTIONS = new Set<unknown>([
  'command',
  'args',
  'env',
  'kubeletArgs',
  'kubeletEnv',
  'params',
  'data',
  'labels',
  'nodeSelector',
]);

export type KeyPath = readonly PropertyKey[];

/** A YAML or JSON file that can say on which line a value stands. */
export class YamlFile {
  readonly path: string;
  readonly data: unknown;
  #outsidePlaces = new Map<PropertyKey | undefined, (path: KeyPath) => string>();
  readonly #documents: YamlDocuments;
  readonly #document: Document.Parsed;
  readonly #text: string;
  #redirect = (path: KeyPath): KeyPath => path;

  static async read(path: string): Promise<YamlFile> {
    const bytes = await buffer(createReadStream(path, { end: MAX_FILE_BYTES })).catch((cause: unknown) => {
      throw unreadable(path, cause);
    });
    refuseLarge(path, bytes.length);
    return new YamlFile(path, decode(path, bytes));
  }

  /** For a regular file, whose size is known beforehand. */
  static readSync(path: string): YamlFile {
    try {
      refuseLarge(path, statSync(path).size);
      return new YamlFile(path, decode(path, readFileSync(path)));
    } catch (cause) {
      throw cause instanceof NodebenchError ? cause : unreadable(path, cause);
    }
  }

  constructor(path: string, text: string) {
    this.path = path;
    this.#text = text;
    this.#documents = new YamlDocuments(path, text, { maxNesting: MAX_NESTING });
    // A `---` at either end leaves an empty document.
    const { all } = this.#documents;
    const [first = all[0]!, second] = all.filter(({ contents }) => !isScalar(contents) || contents.source);
    if (second) {
      const message = 'the file holds several documents.';
      throw this.#documents.errorAt(second.range[0], message, 'Keep one document in the file.');
    }
    keepTextAsWritten(first);
    this.#document = first;
    this.data = this.#documents.dataOf(first);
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
    copy.#redirect = (path) => this.#redirect(redirect(path));
    copy.#outsidePlaces = this.#outsidePlaces;
    return copy;
  }

  /** From now on, errors under this top-level key name `place`, where its value really came from. */
  attribute(key: string, place: (path: KeyPath) => string): void {
    this.#outsidePlaces.set(key, place);
  }

  /** Points at the deepest part of the path that the file has. */
  errorAt(path: KeyPath, message: string, hint?: string): NodebenchError {
    const written = this.#redirect(path);
    const outside = this.#outsidePlaces.get(written[0]);
    if (outside) {
      // The message names another place, which "this file" would seem to mean.
      return new NodebenchError('input', `${outside(written)}: ${message}`, {
        hint: hint?.replace('this file', () => this.path),
      });
    }
    const offset = offsetOf(this.#document, written);
    return this.#documents.errorAt(offset, message, hint);
  }
}

/** Read as numbers and truth values, version 1.30 would become 1.3, mode 0755 would be 755, and True `true`. */
function keepTextAsWritten(document: Document): void {
  const keep = (node: unknown): void => {
    if (!isScalar(node) || (typeof node.value !== 'number' && typeof node.value !== 'boolean')) return;
    if (String(node.value) !== node.source) node.value = node.source;
  };
  visit(document, {
    Pair: (_, { key, value }) => {
      keep(key);
      const name = isScalar(key) && key.value;
      if (TEXT_KEYS.has(name)) keep(value);
      if (name === 'sweep' && isMap(value)) visit(value, { Scalar: (_key, scalar) => keep(scalar) });
      if (!TEXT_COLLECTIONS.has(name)) return;
      if (isSeq(value)) value.items.forEach(keep);
      if (isMap(value)) for (const entry of value.items) keep(entry.value);
    },
  });
}

function unreadable(path: string, cause: unknown): NodebenchError {
  const reason = hasErrno(cause, 'ENOENT') ? 'there is no such file' : messageOf(cause);
  return new NodebenchError('input', `Cannot read ${path}: ${reason}.`, { cause });
}

function refuseLarge(path: string, sizeBytes: number): void {
  if (sizeBytes > MAX_FILE_BYTES)
    throw new NodebenchError('input', `${path} is larger than the limit of ${MAX_FILE_BYTES / 1024} KiB.`);
}

function decode(path: string, bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new NodebenchError('input', `${path} is not UTF-8 text.`, { hint: 'Save it as UTF-8.', cause });
  }
}
