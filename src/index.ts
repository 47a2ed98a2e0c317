// The public library. Every name here is a promise, so each is listed by hand.

export { compareRuns, loadJob, planJob, runJob } from './library.js';
export type { Job, LoadOptions, Plan, RunOptions } from './library.js';
export type { RunEvent } from './run/events.js';

export { readResultSet } from './result/reader.js';
export type { ResultSet, Run, Trial } from './result/format.js';

export { compareVariants } from './analysis/compare.js';
export type {
  Analysis,
  CompareOptions,
  CompareRunsOptions,
  Comparison,
  Finding,
  Verdict,
} from './analysis/compare.js';

export { NodebenchError, type ErrorCode } from './base/errors.js';
export type { Warning } from './base/warning.js';
