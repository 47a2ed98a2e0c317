import {
  Composer,
  CST,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  type Document,
  type Pair,
  type SchemaOptions,
  type YAMLError,
} from 'yaml';
import { NodebenchError } from '../base/errors.js';
import { MEBIBYTE } from '../base/quantity.js';

const MAX_ALIAS_USES = 1000;
const MAX_ALIASED_CHARACTERS = 4 * MEBIBYTE;
// Beside the open collections, the parser's stack holds the document and a scalar.
const STACK_EXTRA = 2;

// What comes along when a file is copied from a web page or a chat.
const PASTING_HINTS: [RegExp, string][] = [
  [/^```/m, 'The file has Markdown fences (```); remove those lines.'],
  [/\u00a0/, 'The file has no-break spaces; replace them with plain ones.'],
];

export interface YamlOptions extends Pick<SchemaOptions, 'customTags'> {
  maxNesting: number;
}

/** What a node amounts to once its aliases are expanded. */
interface Extent {
  levels: number;
  aliasUses: number;
  aliasedCharacters: number;
}

/**
 * The documents of a YAML text, which has at least one. Aliases and repeated keys are checked here, in one pass,
 * because the library's own checks take minutes on a large file.
 */
export class YamlDocuments {
  readonly all: Document.Parsed[];
  readonly #path: string;
  readonly #maxNesting: number;
  readonly #lines = new LineCounter();
  /** An anchor whose node is still open has no extent. */
  readonly #anchors = new Map<string, Extent | undefined>();

  constructor(path: string, text: string, { maxNesting, customTags }: YamlOptions) {
    this.#path = path;
    this.#maxNesting = maxNesting;
    const composer = new Composer({ customTags, merge: true, uniqueKeys: false, logLevel: 'error' });
    this.all = [...composer.compose(this.#tokens(text.replace(/\r\n?/g, '\n')), true)];
    for (const { errors, contents } of this.all) {
      if (errors[0]) throw this.#syntaxError(errors[0], text);
      this.#anchors.clear();
      this.#measure(contents);
    }
  }

  /** Such as `job.yaml:12`. */
  placeOf(offset = 0): string {
    return `${this.#path}:${Math.max(1, this.#lines.linePos(offset).line)}`;
  }

  errorAt(offset: number | undefined, message: string, hint?: string): NodebenchError {
    return new NodebenchError('input', `${this.placeOf(offset)}: ${message}`, { hint });
  }

  dataOf(document: Document.Parsed): unknown {
    try {
      return document.toJS({ maxAliasCount: -1 });
    } catch {
      throw this.errorAt(document.range[0], 'a merge key (<<) is given something other than a mapping.');
    }
  }

  /** Stops at the first token past a limit, without reading the rest. */
  *#tokens(text: string): Generator<CST.Token> {
    const parser = new Parser(this.#lines.addNewLine);
    this.#lines.addNewLine(0);
    let aliases = 0;
    let previous = '';
    for (const lexeme of new Lexer().lex(text)) {
      if (previous !== CST.SCALAR && lexeme.startsWith('*') && ++aliases > MAX_ALIAS_USES)
        throw this.#tooManyAliases(parser.offset);
      previous = lexeme;
      yield* parser.next(lexeme);
      if (parser.stack.length > this.#maxNesting + STACK_EXTRA) throw this.#tooDeep(parser.offset);
    }
    yield* parser.end();
  }

  #measure(node: unknown): Extent {
    const extent = { levels: 0, aliasUses: 0, aliasedCharacters: 0 };
    if (!isNode(node)) return extent;
    const [start = 0, end = 0] = node.range ?? [];
    if (isAlias(node)) return this.#follow(node.source, start);
    if (node.anchor) this.#anchors.set(node.anchor, undefined);
    if (isCollection(node)) {
      const items: unknown[] = node.items;
      this.#refuseRepeatedKeys(items.filter(isPair).map(({ key }) => key));
      this.#refuseLoneKeys(items.filter(isPair));
      for (const child of items.flatMap((item) => (isPair(item) ? [item.key, item.value] : [item]))) {
        const { levels, aliasUses, aliasedCharacters } = this.#measure(child);
        extent.levels = Math.max(extent.levels, levels);
        extent.aliasUses += aliasUses;
        extent.aliasedCharacters += aliasedCharacters;
      }
      extent.levels++;
    }
    if (extent.levels > this.#maxNesting) throw this.#tooDeep(start);
    if (extent.aliasUses > MAX_ALIAS_USES || extent.aliasedCharacters > MAX_ALIASED_CHARACTERS)
      throw this.#tooManyAliases(start);
    if (node.anchor && !this.#anchors.get(node.anchor)) {
      const aliasedCharacters = extent.aliasedCharacters + end - start;
      this.#anchors.set(node.anchor, { ...extent, aliasUses: extent.aliasUses + 1, aliasedCharacters });
    }
    return extent;
  }

  #follow(anchor: string, offset: number): Extent {
    const extent = this.#anchors.get(anchor);
    if (extent) return extent;
    if (this.#anchors.has(anchor)) throw this.#tooDeep(offset);
    throw this.errorAt(
      offset,
      'an alias here cannot be expanded: it has no anchor.',
      'Quote text that starts with *, and define each anchor before its use.',
    );
  }

  #refuseRepeatedKeys(keys: readonly unknown[]): void {
    const seen = new Set<unknown>();
    for (const key of keys) {
      if (!isScalar(key) || seen.size < seen.add(key.value).size) continue;
      throw this.errorAt(
        key.range?.[0],
        'YAML syntax error: Map keys must be unique.',
        'Keep one of the two.',
      );
    }
  }

  /** To YAML, `{ policy:static }` is one key without a value, which would leave the setting at its default. */
  #refuseLoneKeys(pairs: readonly Pair[]): void {
    const key = pairs.find(({ value }) => value === null)?.key;
    if (!isNode(key)) return;
    throw this.errorAt(
      key.range?.[0],
      'a key here has no value.',
      isMap(key)
        ? "Put quotes around a value such as '{{server}}', and render a chart to a file first."
        : 'Write `key: value`, with a space after the colon, and quote a value that holds a comma.',
    );
  }

  #syntaxError({ code, message, pos: [offset] }: YAMLError, text: string): NodebenchError {
    const hint =
      PASTING_HINTS.find(([sign]) => sign.test(text))?.[1] ??
      (code === 'TAB_AS_INDENT'
        ? 'Indent with spaces.'
        : 'Check the indentation, quotes and brackets at or just before this line.');
    // What follows a colon in the parser's message quotes the file, which may hold a secret.
    return this.errorAt(offset, `YAML syntax error: ${message.split(': ')[0]}.`, hint);
  }

  #tooDeep(offset: number): NodebenchError {
    return this.errorAt(offset, `this is nested deeper than the limit of ${this.#maxNesting} levels.`);
  }

  #tooManyAliases(offset: number): NodebenchError {
    return this.errorAt(
      offset,
      `aliases may expand ${MAX_ALIAS_USES} times, to ${MAX_ALIASED_CHARACTERS / MEBIBYTE} MiB, and these go past that.`,
    );
  }
}

/** Where the deepest part of the path that the document has begins. */
export function offsetOf({ contents }: Document.Parsed, path: readonly PropertyKey[]): number | undefined {
  let node: unknown = contents;
  let offset = contents?.range[0];
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0];
  }
  return offset;
}
