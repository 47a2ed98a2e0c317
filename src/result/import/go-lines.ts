/** One run of one benchmark: its values, or why it has none. */
export interface GoResult {
  line: number;
  name: string;
  values: [value: number, unit: string][];
  failure?: string;
  configuration: ReadonlyMap<string, string>;
}

export interface GoOutput {
  results: GoResult[];
  /** The `key=value` words of each unit's `Unit` lines. */
  units: Map<string, string[]>;
  /** Keys of lines that look like configuration, but that a running benchmark printed. */
  loggedKeys: Set<string>;
  malformedLines: number[];
  /** The first line on which `go test` says that something failed. */
  failedLine?: number;
}

const NUMBER = /^[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?|nan)$/i;
const CONFIGURATION = /^(\p{Ll}[^\p{Lu}\s:]*):(?:[ \t]+(.*))?$/u;
/** The name may follow what a benchmark printed without a newline, and then only Go's tab marks it. */
const NAME = /^(Benchmark\S*)(.*)$|^\S.{0,200}?(Benchmark\S{0,500}) *(\t.*)$/;
const FAILURE = /--- FAIL: (Benchmark\S*)/;
const END_OF_BENCHMARK = /--- SKIP: |^(?:PASS|FAIL|ok)(?:\s|$)/;

export function looksLikeGoBenchmark(text: string): boolean {
  return /^Benchmark\S*[ \t]+\d+[ \t]+[\d.+-]\S*[ \t]+\S|\d\t *[\d.]{1,20} ns\/op|--- FAIL: Benchmark/m.test(
    text,
  );
}

/**
 * Reads what `go test -bench` prints. Without -v it prints a name, runs the benchmark and then ends the line, so
 * anything that the benchmark prints comes between the name and its values.
 */
export function readGoOutput(text: string): GoOutput {
  const output: GoOutput = { results: [], units: new Map(), loggedKeys: new Set(), malformedLines: [] };
  let configuration = new Map<string, string>();
  let running: { name: string; line: number; awaitsValues: boolean } | undefined;
  const finish = (name: string, line: number, outcome: Pick<GoResult, 'values' | 'failure'>): void => {
    output.results.push({ line, name: name.slice('Benchmark'.length) || name, configuration, ...outcome });
    running = undefined;
  };
  const abandon = (): void => {
    if (running?.awaitsValues) output.malformedLines.push(running.line);
    running = undefined;
  };

  const lines = text.split('\n');
  for (const [index, untrimmed] of lines.entries()) {
    const line = index + 1;
    let rest = untrimmed.trimEnd();
    if (/^(?:FAIL(?:\s|$)|panic: |fatal error: )|--- FAIL: /.test(rest)) output.failedLine ??= line;
    const failed = FAILURE.exec(rest)?.[1];
    if (failed) {
      const detail = /^\s+(\S.*)/.exec(lines[index + 1] ?? '')?.[1];
      finish(failed, line, {
        values: [],
        failure: `The benchmark failed${detail ? `: ${detail.slice(0, 200)}` : '.'}`,
      });
      continue;
    }
    const [, name = '', after = ''] = NAME.exec(rest)?.filter((part) => part !== undefined) ?? [];
    if (name) {
      const values = valuesOf(after);
      const isName = !/^Benchmark\p{Ll}/u.test(name);
      if (values || isName) abandon();
      if (values) finish(name, line, { values });
      else if (isName && after !== '' && !/^ *\t/.test(after)) output.malformedLines.push(line);
      else if (isName) running = { name, line, awaitsValues: after !== '' || untrimmed.endsWith('\t') };
      if (!running) continue;
      rest = after.trimStart();
    }

    const late = running?.awaitsValues && valuesOf(rest.slice(rest.search(/(?<!\d)\d+\t/)));
    const [, key, value = ''] = CONFIGURATION.exec(rest) ?? [];
    if (running && late) finish(running.name, running.line, { values: late });
    else if (running && /^(?:panic: |fatal error: |signal: |exit status )/.test(rest))
      finish(running.name, line, { values: [], failure: `The benchmark crashed: ${rest.slice(0, 200)}` });
    else if (END_OF_BENCHMARK.test(rest)) {
      if (rest.includes('SKIP')) running = undefined;
      abandon();
    } else if (key) {
      if (running) output.loggedKeys.add(key);
      if (configuration.get(key) !== value) configuration = new Map(configuration).set(key, value);
    } else if (/^Unit\s/.test(rest)) {
      const [, unit = '', ...words] = rest.split(/\s+/);
      output.units.set(unit, [...(output.units.get(unit) ?? []), ...words]);
    }
  }
  abandon();
  return output;
}

function valuesOf(text: string): GoResult['values'] | undefined {
  const [iterations = '', ...fields] = text.trim().split(/\s+/);
  if (!/^\d+$/.test(iterations) || fields.length === 0 || fields.length % 2 !== 0) return undefined;
  const values: GoResult['values'] = [];
  for (let at = 0; at < fields.length; at += 2) {
    if (!NUMBER.test(fields[at]!)) return undefined;
    values.push([Number(fields[at]!.replace(/inf.*/i, 'Infinity')), fields[at + 1]!]);
  }
  return values;
}
