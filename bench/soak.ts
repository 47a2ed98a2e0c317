// 500 trials on the real node, failing if any is lost or anything grows: npm run soak
import { readdirSync, readFileSync, statfsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { execa, execaSync } from 'execa';
import { extent, median } from 'simple-statistics';
import { packagePath } from '../src/base/package.js';
import { readResultSet } from '../src/result/reader.js';
import { hostState } from '../test/support/node.js';
import { descendantsOf, named } from '../test/support/processes.js';
import { STATIC, tinyWorkloads, writeJob } from './harness/job.js';

const ROUNDS = 10;
const WORKLOADS = 25;
const TRIALS = ROUNDS * 2 * WORKLOADS;
const SAMPLE_EVERY = 10;
// From the second fifth of the run to the last, which are 300 trials apart. The daemons watched are one node's.
const ALLOWED_GROWTH = { count: 3, shareOfSize: 0.15 };

// These come and go with the pods, which could hide a leak from the medians, so no sample may be far above the least.
const ALLOWED_RANGE: Record<string, number> = { 'pods with cgroups': 10, mounts: 10 };
// etcd keeps its last 5,000 writes in memory, and 500 trials make fewer, so it is held to the level where that ends.
const CEILINGS: Record<string, number> = { 'etcd MB': 50 };
// V8 lets some 30 MB of garbage gather for minutes, which would look like a leak or hide one.
const COLLECT_GARBAGE = ['--expose-gc', '--import', 'data:text/javascript,setInterval(gc, 5000).unref()'];

function residentMegabytes(pid: number): number {
  return Number(/^RssAnon:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1000;
}

function sample(pid: number): Record<string, number> {
  const processes = descendantsOf(pid);
  const daemon = (name: string) => processes.find(named(name)).pid;
  const containerd = daemon('containerd');
  const usedMegabytes = (folder: string) => {
    const { blocks, bfree, bsize } = statfsSync(`/proc/${containerd}/root${folder}`);
    return ((blocks - bfree) * bsize) / 1e6;
  };
  const cgroups = execaSync(
    'find',
    ['/sys/fs/cgroup', '-type', 'd', '-path', '*nodebench-node-*/kubepods/*pod*'],
    { reject: false },
  );
  return {
    'harness MB': residentMegabytes(pid),
    'containerd MB': residentMegabytes(containerd),
    'kubelet MB': residentMegabytes(daemon('kubelet')),
    'etcd MB': residentMegabytes(daemon('etcd')),
    'API server MB': residentMegabytes(daemon('kube-apiserver')),
    'harness handles': readdirSync(`/proc/${pid}/fd`).length,
    'containerd handles': readdirSync(`/proc/${containerd}/fd`).length,
    processes: processes.length,
    mounts: readFileSync(`/proc/${containerd}/mountinfo`, 'utf8').split('\n').length,
    'pods with cgroups': new Set(cgroups.stdout.match(/pod[0-9a-f-]{36}/g)).size,
    'node files MB': usedMegabytes('/var/lib') + usedMegabytes('/var/log') + usedMegabytes('/run/nodebench'),
  };
}

if (process.getuid?.() !== 0) throw new Error("The soak looks into the node's processes, so run it as root.");
const before = hostState();
const workloads = tinyWorkloads(WORKLOADS);
const { path, out } = writeJob({ rounds: ROUNDS, variants: [{ name: 'none' }, STATIC], workloads });
const run = execa(process.execPath, [
  ...COLLECT_GARBAGE,
  packagePath('dist/cli/main.js'),
  'run',
  path,
  '--out',
  out,
]);
const samples: Record<string, number>[] = [];
for await (const line of createInterface({ input: run.stderr })) {
  // Not on a multiple, which could be the last trial before the nodes end.
  if (Number(/^\[(\d+)\//.exec(line)?.[1]) % SAMPLE_EVERY !== 3) continue;
  samples.push(sample(run.pid!));
  console.error(line);
}
await run;

const fifth = samples.length / 5;
const rows = Object.keys(samples[0]!).map((name) => {
  const fifths = [0, 1, 2, 3, 4].map((part) =>
    Math.round(median(samples.slice(part * fifth, (part + 1) * fifth).map((each) => each[name]!))),
  );
  const allowed = name.endsWith('MB') ? fifths[1]! * ALLOWED_GROWTH.shareOfSize : ALLOWED_GROWTH.count;
  const [least, most] = extent(samples.map((each) => Math.round(each[name]!)));
  const isLevel = fifths[4]! - fifths[1]! <= allowed && most - least <= (ALLOWED_RANGE[name] ?? Infinity);
  const passes = name in CEILINGS ? most <= CEILINGS[name]! : isLevel;
  return { name, fifths: fifths.join(' '), least, most, passes };
});
const set = await readResultSet(out);
const valid = set.trials.filter(({ status }) => status === 'ok').length;
const resets = set.run.warnings.filter(({ code }) => code === 'node-reset').length;
const clean = hostState() === before;
console.table(rows);
console.log(
  `${valid} of ${TRIALS} trials valid, with ${resets} resets. The host is ${clean ? 'as it was' : 'CHANGED'}.`,
);
process.exitCode = valid === TRIALS && resets === 0 && clean && rows.every(({ passes }) => passes) ? 0 : 1;
