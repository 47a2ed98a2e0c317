// Times the NAS kernels at class A beside GMAP/NPB-CPP's OpenMP binaries (cg.A, ep.A and so on).
import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { execa } from 'execa';
import { median } from 'simple-statistics';
import { z } from 'zod';
import { builtBinary } from '../test/support/workloads.js';

const KERNELS = ['cg', 'ep', 'is', 'mg', 'ft'];
const THREAD_COUNTS = [1, 2];
const USAGE = `Usage: npm run bench:kernels -- DIR [${KERNELS.join('|')}]...`;

const verifiedReport = z.object({ verified: z.literal(true), time_s: z.number(), threads: z.number() });

interface Round {
  ownSeconds: number;
  peerSeconds: number;
}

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

/** The two take turns to go first, so that drift favours neither. */
async function measure(own: string, peer: string, threads: number, count: number): Promise<Round[]> {
  const rounds: Round[] = [];
  for (let round = 0; round < count; round++) {
    const peerFirst = round % 2 === 1 ? await timePeer(peer, threads) : undefined;
    const ownSeconds = await timeOwn(own, threads);
    rounds.push({ ownSeconds, peerSeconds: peerFirst ?? (await timePeer(peer, threads)) });
  }
  return rounds;
}

function summarise(rounds: Round[]): string[] {
  const ratios = rounds.map((round) => round.ownSeconds / round.peerSeconds);
  return [
    String(rounds.length),
    median(rounds.map((round) => round.ownSeconds)).toFixed(2),
    median(rounds.map((round) => round.peerSeconds)).toFixed(2),
    median(ratios).toFixed(2),
    `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}`,
  ];
}

function printRow(cells: string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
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
const headings = ['Kernel', 'Threads', 'Rounds', 'nodebench (s)', 'NPB-CPP (s)', 'Ratio', 'Range of ratios'];
printRow(headings);
printRow(headings.map(() => '---'));
for (const kernel of kernels) {
  const own = await builtBinary(`npb-${kernel}`);
  for (const threads of THREAD_COUNTS) {
    const rounds = await measure(own, peerBinary(kernel), threads, roundCount(kernel));
    printRow([`npb-${kernel}`, String(threads), ...summarise(rounds)]);
  }
}
