import type { ResultSet } from '../../result/format.js';

interface ExportedFile {
  name: string;
  text: string;
}

interface Exporter {
  summary: string;
  /** Loads its own code, so that listing the formats costs nothing at start-up. */
  render: (set: ResultSet) => Promise<ExportedFile[]>;
}

export const EXPORTERS = {
  csv: {
    summary: 'every valid trial, a row per metric; import reads it back',
    render: async (set) => [{ name: 'trials.csv', text: (await import('./csv.js')).renderTrialsCsv(set) }],
  },
  'summary-csv': {
    summary: 'medians and verdicts',
    render: async (set) => [{ name: 'summary.csv', text: (await import('./csv.js')).renderSummaryCsv(set) }],
  },
  perfdata: {
    summary: 'for perfdash; --out gives it the name that perfdash looks for',
    render: async (set) => {
      const { perfDataFileName, renderPerfData } = await import('./perf-data.js');
      return [{ name: perfDataFileName(set), text: renderPerfData(set) }];
    },
  },
  junit: {
    summary: 'the checks, with metrics for Testgrid',
    render: async (set) => [{ name: 'junit.xml', text: (await import('../junit.js')).renderJunit(set) }],
  },
  benchstat: {
    summary: 'Go benchmark text, for benchstat -col variant',
    render: async (set) => [
      { name: 'benchmarks.txt', text: (await import('./go-benchmark.js')).renderGoBenchmark(set) },
    ],
  },
  'github-action-benchmark': {
    summary: 'for its tool customSmallerIsBetter',
    render: async (set) => {
      const { renderGithubActionBenchmark } = await import('./trackers.js');
      return [{ name: 'smaller-is-better.json', text: renderGithubActionBenchmark(set, 'lower') }];
    },
  },
  'github-action-benchmark-bigger': {
    summary: 'for its tool customBiggerIsBetter',
    render: async (set) => {
      const { renderGithubActionBenchmark } = await import('./trackers.js');
      return [{ name: 'bigger-is-better.json', text: renderGithubActionBenchmark(set, 'higher') }];
    },
  },
  bencher: {
    summary: 'Bencher Metric Format',
    render: async (set) => [
      { name: 'bencher.json', text: (await import('./trackers.js')).renderBencher(set) },
    ],
  },
  openmetrics: {
    summary: 'medians as gauges, for Prometheus',
    render: async (set) => [
      { name: 'nodebench.prom', text: (await import('./open-metrics.js')).renderOpenMetrics(set) },
    ],
  },
  svg: {
    summary: "each of the report's plots; needs --out",
    render: async (set) => {
      const { renderPlots } = await import('../html/plots.js');
      return renderPlots(set).map(({ name, svg }) => ({ name, text: svg }));
    },
  },
} satisfies Record<string, Exporter>;

export type ExportFormat = keyof typeof EXPORTERS;
