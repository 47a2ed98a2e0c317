import { compareVariants } from '../../analysis/compare.js';
import { caseName } from '../../analysis/wording.js';
import type { ResultSet } from '../../result/format.js';
import { runCharts } from './charts/run-charts.js';
import { fileStem, renderSvgFile } from './svg-file.js';

interface PlotFile {
  /** A file name ending in .svg, safe on any system and distinct from the others. */
  name: string;
  svg: string;
}

/** Each chart of the report as a file that stands alone, with its title, legend and the run's caveats. */
export function renderPlots(set: ResultSet): PlotFile[] {
  const analysis = compareVariants(set);
  const { sweeps, effects, cases, percentiles, cpuMaps, flameGraphs } = runCharts(set, analysis);
  const ofCases = cases.flatMap(({ data, charts }) =>
    charts.map((chart) => ({ ...chart, title: `${caseName(data)}: ${chart.title}` })),
  );
  const caveats = analysis.notices.map(({ message }) => message);
  const taken = new Set<string>();
  return [...sweeps, ...effects, ...ofCases, ...percentiles, ...cpuMaps, ...flameGraphs].map((chart) => {
    const stem = fileStem(chart);
    let name = `${stem}.svg`;
    for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}.svg`;
    taken.add(name);
    return { name, svg: renderSvgFile(chart, caveats) };
  });
}
