import type { Warning } from '../../base/warning.js';
import type { MetricInfo } from '../format.js';
import { directionOfUnit, unitSuffix, type Measurement, type ParsedFile } from './measurement.js';

interface Result {
  line: number;
  name: string;
  values: [value: number, unit: string][];
  configuration: ReadonlyMap<string, string>;
}

export function looksLikeGoBenchmark(text: string): boolean {
  return /^Benchmark\S*[ \t]+\d+[ \t]+[\d.+-]\S*[ \t]+\S/m.test(text);
}

/** Reads the output of `go test -bench`. Configuration that changes within the file names its variants. */
export function parseGoBenchmark(path: string, text: string): ParsedFile {
  const results: Result[] = [];
  const malformed: number[] = [];
  const directions = new Map<string, MetricInfo['better']>();
  let configuration = new Map<string, string>();
  for (const [index, lineText] of text.split(/\r\n?|\n/).entries()) {
    const [first = '', ...fields] = lineText.trimEnd().split(/\s+/);
    if (/^\p{Ll}[^\p{Lu}:]*:$/u.test(first)) {
      configuration = new Map(configuration).set(first.slice(0, -1), fields.join(' '));
    } else if (first === 'Unit') {
      for (const better of ['lower', 'higher'] as const) {
        if (fields.includes(`better=${better}`)) directions.set(fields[0] ?? '', better);
      }
    } else if (first.startsWith('Benchmark') && fields.length > 0) {
      const values = valuesOf(fields);
      if (values)
        results.push({
          line: index + 1,
          name: first.slice('Benchmark'.length) || first,
          values,
          configuration,
        });
      else malformed.push(index + 1);
    }
  }

  const varying = varyingKeys(results);
  const variantKeys = varying.filter((key) => key !== 'pkg');
  const clashing = namesInSeveralPackages(results);
  const measurements = results.flatMap(({ line, name, values, configuration: settings }) =>
    values.map(([value, unit]): Measurement => ({
      line,
      variant: variantKeys.map((key) => settings.get(key) || `no ${key}`).join(' ') || undefined,
      workload: clashing.has(name) ? `${settings.get('pkg') ?? ''}.${name}` : name,
      metric: unitSuffix(unit),
      value,
      unit,
      better: directions.get(unit) ?? directionOfUnit(unit),
    })),
  );
  return { path, measurements, warnings: malformedWarnings(path, malformed) };
}

function valuesOf([iterations = '', ...fields]: string[]): Result['values'] | undefined {
  if (!/^\d+$/.test(iterations) || fields.length === 0 || fields.length % 2 !== 0) return undefined;
  const values: Result['values'] = [];
  for (let at = 0; at < fields.length; at += 2) values.push([Number(fields[at]), fields[at + 1] ?? '']);
  return values.every(([value]) => Number.isFinite(value)) ? values : undefined;
}

function varyingKeys(results: readonly Result[]): string[] {
  const configurations = [...new Set(results.map((result) => result.configuration))];
  const keys = [...(configurations.at(-1)?.keys() ?? [])];
  return keys.filter((key) => new Set(configurations.map((settings) => settings.get(key) ?? '')).size > 1);
}

function namesInSeveralPackages(results: readonly Result[]): Set<string> {
  const lastPackage = new Map(results.map(({ name, configuration }) => [name, configuration.get('pkg')]));
  const clashing = results.filter(
    ({ name, configuration }) => lastPackage.get(name) !== configuration.get('pkg'),
  );
  return new Set(clashing.map(({ name }) => name));
}

function malformedWarnings(path: string, lines: readonly number[]): Warning[] {
  if (lines.length === 0) return [];
  const message = `${path}: left out ${lines.length} benchmark line(s) without a count and pairs of value and unit, the first on line ${lines[0]}.`;
  return [{ code: 'malformed-lines', message }];
}
