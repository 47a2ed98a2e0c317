import { groupBy } from '../../base/group-by.js';
import type { Warning } from '../../base/warning.js';
import { readGoOutput, type GoOutput, type GoResult } from './go-lines.js';
import {
  getOrAdd,
  quotedList,
  unitSuffix,
  type ParsedFile,
  type Series,
  type TrialGroup,
} from './measurement.js';

const MACHINE_KEYS = ['goos', 'goarch', 'cpu'];
const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'warning', 'error', 'fatal', 'panic', 'log'];
const PROCESSORS = /-\d+$/;

/** Reads the output of `go test -bench`. Configuration under which the benchmarks are repeated names its variants. */
export function parseGoBenchmark(path: string, text: string): ParsedFile {
  const output = readGoOutput(text);
  const results = withFailuresNamed(output.results);
  const keys = variantKeys(results, output.loggedKeys);
  const variantOf = ({ configuration }: GoResult): string =>
    keys.map((key) => configuration.get(key) || `no ${key}`).join(' ');
  const groups = [
    ...groupBy(results, (result) => `${variantOf(result)}\0${benchmarkOf(result)}`).values(),
  ].map((own) => groupOf(own, variantOf(own[0]!) || undefined, output.units));
  return { path, groups, warnings: warningsOf(path, output, results) };
}

function benchmarkOf({ name, configuration }: GoResult): string {
  return `${configuration.get('pkg')}\0${name}`;
}

function groupOf(
  results: readonly GoResult[],
  variant: string | undefined,
  units: GoOutput['units'],
): TrialGroup {
  const { name, configuration } = results[0]!;
  const series = new Map<string, Series>();
  const failures: string[] = [];
  for (const [trial, { line, values, failure }] of results.entries()) {
    if (failure) failures[trial] = failure;
    for (const [value, unit] of values) {
      const described = getOrAdd(series, unitSuffix(unit), (): Series => {
        const words = units.get(unit) ?? [];
        const better = (['lower', 'higher'] as const).find((each) => words.includes(`better=${each}`));
        return { unit, better, exact: words.includes('assume=exact'), line, values: [] };
      });
      described.values[trial] = value;
    }
  }
  if (series.size === 0) series.set('ns_per_op', { unit: 'ns/op', values: [] });
  const machine = MACHINE_KEYS.flatMap((key): [string, string][] => {
    const seen = new Set(results.flatMap((result) => result.configuration.get(key) || []));
    return seen.size > 0 ? [[key, [...seen].join(' and ')]] : [];
  });
  return {
    variant,
    workload: name,
    namespace: configuration.get('pkg'),
    machine: machine.length > 0 ? Object.fromEntries(machine) : undefined,
    series,
    failures,
  };
}

/** A benchmark that fails at once is named without its GOMAXPROCS, and its parents are said to fail with it. */
function withFailuresNamed(results: readonly GoResult[]): GoResult[] {
  const measured = new Set(results.filter(({ failure }) => !failure).map(({ name }) => name));
  const suffix = PROCESSORS.exec([...measured][0] ?? '')?.[0] ?? '';
  const parents = new Set(
    results.flatMap(({ name, failure }) =>
      failure ? [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index)) : [],
    ),
  );
  return results
    .filter(({ name, failure }) => !failure || !parents.has(name))
    .map((result) =>
      measured.has(result.name) || result.name.endsWith(suffix)
        ? result
        : { ...result, name: result.name + suffix },
    );
}

/** A log line can look like configuration, but the benchmarks are not run again under another value of it. */
function variantKeys(results: readonly GoResult[], loggedKeys: ReadonlySet<string>): string[] {
  const benchmarks = [...groupBy(results, benchmarkOf).values()];
  return [...(results.at(-1)?.configuration.keys() ?? [])].filter((key) => {
    const repeated = benchmarks.filter(
      (own) => new Set(own.map(({ configuration }) => configuration.get(key) ?? '')).size > 1,
    );
    if (MACHINE_KEYS.includes(key)) return repeated.length > 0;
    if (loggedKeys.has(key) || LOG_LEVELS.includes(key)) return false;
    return repeated.length > (results[0]!.configuration.has(key) ? 0 : benchmarks.length / 2);
  });
}

function warningsOf(
  path: string,
  { malformedLines, failedLine }: GoOutput,
  results: readonly GoResult[],
): Warning[] {
  const warnings: Warning[] = [];
  if (malformedLines.length > 0) {
    const message = `${path}: left out ${malformedLines.length} benchmark line(s) without a count and pairs of value and unit, the first on line ${malformedLines[0]}.`;
    warnings.push({ code: 'malformed-lines', message });
  }
  if (failedLine !== undefined) {
    const failed = results.filter(({ failure }) => failure).map(({ name }) => name);
    const effect =
      failed.length > 0
        ? `${failed.length} run(s) of ${quotedList(failed)} count as failed trials`
        : 'Benchmarks may be missing';
    warnings.push({
      code: 'go-test-failed',
      message: `${path}, line ${failedLine}: go test failed. ${effect}.`,
    });
  }
  return warnings;
}
