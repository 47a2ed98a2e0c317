import { runOrThrow, type Host } from '../host/host.js';
import { warningIf, type Finding } from './finding.js';

// Half the default threshold of a verdict.
const STEAL_LIMIT = 0.01;
const BUSY_CPUS_LIMIT = 0.25;

const NOISE_SCRIPT = `
cd /sys/devices/system/cpu
grep -sH . intel_pstate/no_turbo cpufreq/boost
echo "cpus $(grep -c '^cpu[0-9]' /proc/stat)"
head -n 1 /proc/stat; sleep 1; head -n 1 /proc/stat`;

interface Ticks {
  total: number;
  busy: number;
  steal: number;
}

/** Watches the host for a second. */
export async function noiseFindings(host: Host): Promise<Finding[]> {
  return judgeNoise(await runOrThrow(host, ['sh', '-c', NOISE_SCRIPT], `watching ${host.name}`));
}

export function judgeNoise(text: string): Finding[] {
  const [before, after] = [...text.matchAll(/^cpu +(.*)$/gm)].map(([, line = '']) => parseTicks(line));
  if (!before || !after || after.total === before.total) {
    const meaning = 'Steal and load are unknown, here and in trials.';
    return [
      turboFinding(text),
      { topic: 'load', level: 'warning', found: '/proc/stat counts nothing', meaning },
    ];
  }
  const share = (part: keyof Ticks): number => (after[part] - before[part]) / (after.total - before.total);
  const busyCpus = share('busy') * Number(/^cpus (\d+)$/m.exec(text)?.[1]);
  // An idle guest has nothing to be stolen, so compare with the time that it wanted to run.
  const stolen = after.steal / (after.busy + after.steal);
  return [
    turboFinding(text),
    warningIf(stolen >= STEAL_LIMIT, {
      topic: 'steal',
      found: `${(100 * stolen).toFixed(1)}% of the CPU time wanted since boot`,
      meaning:
        'The hypervisor lends these CPUs to others, exclusive ones too. Expect wide intervals, or use bare metal.',
    }),
    warningIf(busyCpus >= BUSY_CPUS_LIMIT, {
      topic: 'load',
      found: `${busyCpus.toFixed(2)} CPUs busy`,
      meaning:
        'The CPU manager moves only pods, so other programs will also run on exclusive CPUs. Stop them.',
    }),
  ];
}

// The columns of proc_stat(5). Guest time is part of user time already.
function parseTicks(line: string): Ticks {
  const [user = 0, nice = 0, system = 0, idle = 0, iowait = 0, irq = 0, softirq = 0, steal = 0] = line
    .split(' ')
    .map(Number);
  const busy = user + nice + system + irq + softirq;
  return { busy, steal, total: busy + idle + iowait + steal };
}

function turboFinding(text: string): Finding {
  const topic = 'turbo';
  if (/no_turbo:0|boost:1/.test(text)) {
    const meaning = 'Cores run faster when few are busy, so a neighbour slows even an exclusive CPU.';
    return { topic, level: 'warning', found: 'on', meaning };
  }
  return { topic, level: 'ok', found: /no_turbo:1|boost:0/.test(text) ? 'off' : 'not exposed' };
}
