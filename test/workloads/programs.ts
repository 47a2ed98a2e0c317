import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '../../src/base/package.js';

export const WORKLOADS = packagePath('workloads');
export const BUILD_TIMEOUT_MS = 120_000;

/** A folder that lasts as long as the test file. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'nodebench-training-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}

export function definitionOf(name) {
  return parse(readFileSync(join(WORKLOADS, name, 'workload.yaml'), 'utf8'));
}

export function sourcesOf(name) {
  return definitionOf(name).build.sources.map((source) => join(WORKLOADS, name, source));
}

/** Builds a C file of drivers/. With `wrap`, its __wrap_NAME takes the calls to NAME in `sources`. */
export async function buildDriver(driver, scratch, { sources = [], flags = ['-O1'], wrap = '' } = {}) {
  const binary = join(mkdtempSync(join(scratch, driver)), driver);
  const wrapping = wrap ? [`-Wl,--wrap=${wrap}`] : [];
  const args = [...flags, '-fopenmp', '-I', WORKLOADS, ...wrapping, '-o', binary];
  await execa('cc', [...args, `${driver}.c`, ...sources, '-lm'], {
    cwd: join(import.meta.dirname, 'drivers'),
  });
  return binary;
}

/** Runs a program. `lines` holds its parsed JSON lines, and `result` the last of them. */
export async function run(program, args = [], { threads = 1, fault = 'none' } = {}) {
  // Spinning threads would starve each other when there are more of them than free CPUs.
  const env = { OMP_NUM_THREADS: String(threads), OMP_WAIT_POLICY: 'passive', FAULT: fault };
  const { stdout, stderr, exitCode } = await execa(program, args.map(String), { env, reject: false });
  const lines = stdout ? stdout.split('\n').map((line) => JSON.parse(line)) : [];
  return { lines, result: lines.at(-1), stderr, exitCode };
}
