// Scores history's change points on the Turing Change Point Dataset (van den Burg and Williams, 2020), whose
// series were each marked by five people.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mean } from 'simple-statistics';
import { syntheticHistory } from '../../test/support/histories.js';

const MARGIN = 5;

interface Dataset {
  series: { raw: (number | null)[] }[];
}

/** Prints the F1 of every series of one variable that the folder holds, and their means. */
export function scoreTcpd(folder: string): void {
  const read = (path: string): unknown => JSON.parse(readFileSync(join(folder, path), 'utf8'));
  const scores: { name: string; found: number; none: number }[] = [];
  for (const [name, byPerson] of Object.entries(read('annotations.json') as Record<string, object>)) {
    const path = `datasets/${name}/${name}.json`;
    const series = existsSync(join(folder, path)) ? (read(path) as Dataset).series : [];
    if (series.length !== 1) continue;
    const marks = Object.values(byPerson) as number[][];
    scores.push({ name, found: f1(marks, changePoints(series[0].raw)), none: f1(marks, []) });
  }
  const real = scores.filter(({ name }) => !name.startsWith('quality_control'));
  const groups = { [`all ${scores.length}`]: scores, [`the ${real.length} real ones`]: real };
  for (const [name, own] of [
    ...scores.map((score) => [score.name, [score]] as const),
    ...Object.entries(groups),
  ]) {
    const [found, none] = (['found', 'none'] as const).map((key) =>
      mean(own.map((score) => score[key])).toFixed(3),
    );
    console.log(`${name}: F1 ${found}, against ${none} for reporting nothing`);
  }
}

/** Each value is a run, with default settings. Drifts are not counted. */
function changePoints(values: readonly (number | null)[]): number[] {
  const { series } = syntheticHistory(values.length, (night) => ({
    variants: { none: values[night] ?? 0 },
    rounds: values[night] === null ? 0 : 1,
    noise: 0,
  }));
  return series[0].changePoints.map(({ index }) => index);
}

/** Precision against everyone's marks together, and recall averaged over the people. The start counts as a mark. */
function f1(marks: readonly number[][], points: readonly number[]): number {
  const found = new Set([0, ...points]);
  const wanted = marks.map((own) => new Set([0, ...own]));
  const precision = matches(new Set(wanted.flatMap((own) => [...own])), found) / found.size;
  const recall = mean(wanted.map((own) => matches(own, found) / own.size));
  return (2 * precision * recall) / (precision + recall);
}

/** A point that was found can match only one mark. */
function matches(marks: ReadonlySet<number>, found: ReadonlySet<number>): number {
  const unused = new Set(found);
  for (const mark of [...marks].sort((a, b) => a - b)) {
    const [nearest] = [...unused].sort((a, b) => Math.abs(a - mark) - Math.abs(b - mark));
    if (Math.abs(nearest - mark) <= MARGIN) unused.delete(nearest);
  }
  return found.size - unused.size;
}
