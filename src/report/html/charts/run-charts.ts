import type { Analysis } from '../../../analysis/compare.js';
import type { ResultSet } from '../../../result/format.js';
import { casesToDraw, type CaseData, type TrialLinks } from './cases.js';
import type { Chart } from './chart.js';
import { cpuMaps } from './cpu-map.js';
import { effectsChart } from './effects.js';
import { flameGraphs } from './flame-graph.js';
import { percentileCharts, timesChart } from './medians.js';
import { sweepCharts } from './sweep.js';
import { boxChart, timeOrderChart } from './trials.js';

export interface RunCharts {
  sweeps: Chart[];
  effects: Chart[];
  cases: { data: CaseData; charts: Chart[] }[];
  /** Measured cases that there was no room to draw. */
  leftOut: number;
  percentiles: Chart[];
  cpuMaps: Chart[];
  flameGraphs: Chart[];
}

/** Every chart of a run, for its page and for SVG files alike. */
export function runCharts(set: ResultSet, analysis: Analysis, links?: TrialLinks): RunCharts {
  const { cases, leftOut } = casesToDraw(set, analysis, links);
  return {
    sweeps: sweepCharts(analysis),
    effects: effectsChart(analysis),
    cases: cases.map((data) => ({
      data,
      charts: [boxChart(data), timeOrderChart(data), ...timesChart(data)],
    })),
    leftOut,
    percentiles: cases.flatMap(percentileCharts),
    cpuMaps: cpuMaps(analysis, set.run.fingerprint),
    flameGraphs: flameGraphs(set, analysis),
  };
}
