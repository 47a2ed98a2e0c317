// Times the NAS kernels at class A beside GMAP/NPB-CPP's OpenMP binaries (cg.A, ep.A and so on).
import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { execa } from 'execa';
import { median } from 'simple-statistics';
import { z } from 'zod';
import { builtBinary } from '../test/support/workloads.js';
import { printHeadings, printRow, rangeOf, takeTurns, type Round } from './support/side-by-side.js';

const KERNELS = ['cg', 'ep', 'is', 'mg', 'ft'];
const THREAD_COUNTS = [1, 2];
const USAGE = `Usage: npm run bench:kernels -- DIR [${KERNELS.join('|')}]...`;

const verifiedReport = z.object({ verified: z.literal(true), time_s: z.number(), threads: z.number() });

/** The peer's EP takes over 20 seconds a run. */
function roundCount(kernel: string): number {
  return kernel === 'ep' ? 3 : 7;
}

function refuse(problem: string): never {
  console.error(`${problem}\n${USAGE}`);
  process.exit(2);
}

async function outputOf(binary: string, args: string[], threads: number): Promise<string> {
  const { stdout } = await execa(binary, args, { env: { OMP_NUM_THREADS: String(threads) } });
  return stdout;
}

async function timeOwn(binary: string, threads: number): Promise<number> {
  const report = verifiedReport.parse(JSON.parse(await outputOf(binary, ['--class', 'A'], threads)));
  if (report.threads !== threads) refuse(`${binary} ran ${report.threads} threads, not ${threads}.`);
  return report.time_s;
}

async function timePeer(binary: string, threads: number): Promise<number> {
  const output = await outputOf(binary, [], threads);
  const field = (name: string): string | undefined => new RegExp(`${name} *= *(\\S+)`).exec(output)?.[1];
  if (field('Verification') !== 'SUCCESSFUL' || field('Total threads') !== String(threads)) {
    refuse(`${binary} did not report a verified run on ${threads} threads. Use the NPB-OMP build.`);
  }
  return Number(field('Time in seconds'));
}

function summarise(rounds: Round<number>[]): string[] {
  const ratios = rounds.map(({ own, peer }) => own / peer);
  return [
    median(rounds.map(({ own }) => own)).toFixed(2),
    median(rounds.map(({ peer }) => peer)).toFixed(2),
    median(ratios).toFixed(2),
    rangeOf(ratios),
  ];
}

const [folder, ...chosen] = process.argv.slice(2);
if (folder === undefined) refuse("Name the folder that holds NPB-CPP's class A binaries.");
const kernels = chosen.length > 0 ? chosen : KERNELS;
const peerBinary = (kernel: string): string => resolve(folder, `${kernel}.A`);
for (const kernel of kernels) {
  if (!KERNELS.includes(kernel)) refuse(`There is no kernel named ${kernel}.`);
  if (!existsSync(peerBinary(kernel))) refuse(`${peerBinary(kernel)} is missing. Build it with CLASS=A.`);
}

console.log(`Class A, medians, on ${cpus().length} CPUs (${cpus()[0]?.model}).\n`);
printHeadings(['Kernel', 'Threads', 'Rounds', 'nodebench (s)', 'NPB-CPP (s)', 'Ratio', 'Range of ratios']);
for (const kernel of kernels) {
  const own = await builtBinary(`npb-${kernel}`);
  for (const threads of THREAD_COUNTS) {
    const rounds = await takeTurns(
      roundCount(kernel),
      () => timeOwn(own, threads),
      () => timePeer(peerBinary(kernel), threads),
    );
    printRow([`npb-${kernel}`, threads, rounds.length, ...summarise(rounds)]);
  }
}
