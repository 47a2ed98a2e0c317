import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { sum } from 'simple-statistics';
import { cpusInBoth, parseCpuList } from '../../src/base/cpuset.js';
import { packagePath } from '../../src/base/package.js';
import { pollUntil } from '../../src/base/waiting.js';
import { ProbeSession } from '../../src/pods/probe-session.js';
import { ownCpus } from '../../src/host/affinity.js';
import { readResultSet } from '../../src/result/reader.js';
import { testShift } from '../../src/stats/shift.js';
import { buildProgram, localCompiler, PROBE } from '../../src/workload/compile.js';
import { allowedCpusOf, descendantsOf } from '../../test/support/processes.js';
import { builtBinary } from '../../test/support/workloads.js';
import { PRINT_PEAK } from '../support/measure-command.js';
import { writeJob } from './job.js';

const TRIAL_SECONDS = 10;
const WINDOW_MS = 8000;

/** What the harness and the probe use during one long pinned trial, and the harness's peak memory over the run. */
export async function measureFootprint() {
  const { path, out } = writeJob({
    workloads: [{ name: 'latency', cpus: 1, params: { duration: TRIAL_SECONDS } }],
  });
  const run = execa(process.execPath, [
    '--import',
    PRINT_PEAK,
    packagePath('dist/cli/main.js'),
    'run',
    path,
    '--out',
    out,
  ]);
  const threads = () => readdirSync(`/proc/${run.pid}/task`);
  const cpuMs = () =>
    sum(threads().map((id) => Number.parseInt(readFileSync(`/proc/${id}/schedstat`, 'utf8')))) / 1e6;
  const deadline = { what: 'the trial', timeoutMs: 120_000, intervalMs: 100 };
  await pollUntil(deadline, async () => descendantsOf(run.pid).some(({ name }) => name === 'latency'));
  const beforeMs = cpuMs();
  await sleep(WINDOW_MS);
  const harnessCpuShare = (cpuMs() - beforeMs) / WINDOW_MS;
  const harnessCpus = threads().flatMap((id) => parseCpuList(allowedCpusOf(id))!);
  const { stderr } = await run;
  const { metrics, placement } = (await readResultSet(out)).trials[0]!;
  return {
    harnessCpuShare,
    harnessOnExclusiveCpus: cpusInBoth(harnessCpus, parseCpuList(placement!.cpus)!).length > 0,
    harnessPeakMegabytes: (Number(stderr.split('\n').at(-1)) * 1024) / 1e6,
    probeCpuShare: metrics.probe_cpu_s! / metrics.wall_s!,
  };
}

/** The upper end of the 95% interval of what wrapping adds to a workload's own time. */
export async function measureProbeEffect(pairs: number): Promise<number> {
  const [probe, program] = [await buildProgram(PROBE, await localCompiler()), await builtBinary('npb-cg')];
  // Short runs on one CPU, so that the two of a pair meet the same noise.
  const pinned = ['--cpu-list', `${(await ownCpus()).at(-1)}`];
  const command = [program, '--class', 'W'];
  const options = { env: { OMP_NUM_THREADS: '1' } };
  const logTime = (output: string) => Math.log(JSON.parse(output).time_s);
  const samples = { paired: true, baseline: [] as number[], candidate: [] as number[] };
  const bare = async () =>
    samples.baseline.push(logTime((await execa('taskset', [...pinned, ...command], options)).stdout));
  const wrapped = async () => {
    const child = execa('taskset', [...pinned, probe.path, '--no-cgroup', '--', ...command], options);
    const session = new ProbeSession((order) => child.stdin.write(order));
    child.stdout.pipe(session.receiver);
    session.release();
    await session.measurement;
    child.stdin.end();
    await child;
    samples.candidate.push(logTime(session.output));
  };
  for (let pair = 0; pair < pairs; pair++)
    for (const side of pair % 2 ? [bare, wrapped] : [wrapped, bare]) await side();
  return Math.expm1(testShift(samples).interval![1]);
}
