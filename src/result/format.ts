import { z } from 'zod';
import { machineSchema } from '../base/machine.js';
import type { Warning } from '../base/warning.js';
import { storedExperimentSchema } from '../experiment/stored.js';

export const FORMAT_VERSION = 1;
export const RUN_FILE = 'run.json';
export const TRIALS_FILE = 'trials.jsonl';

const settingsSchema = z.record(z.string(), z.unknown());

const metricSchema = z.object({
  unit: z.string(),
  better: z.enum(['lower', 'higher']),
  /** The metric source that it is scraped from. */
  source: z.string().optional(),
});

const workloadSchema = z.object({
  name: z.string(),
  scenarios: z.array(z.string()),
  primary: z.string(),
  /** Every metric that its trials may carry: its own, then the harness's. */
  metrics: z.record(z.string(), metricSchema),
  /** Covers the program, its arguments and its size: equal digests mean equal work. */
  digest: z.string().optional(),
  params: settingsSchema.optional(),
  /** These three are the measured container's, and absent where variants differ in them. */
  cpus: z.number().optional(),
  memoryBytes: z.number().optional(),
  threads: z.number().optional(),
  owners: z.array(z.string()).optional(),
  /** What its `disk` folder is on, such as `ext4 on /dev/vda`. */
  fileSystem: z.string().optional(),
});

const ruleScope = { metric: z.string(), workload: z.string().optional(), scenario: z.string().optional() };

const gateSchema = z.object({
  /** A fraction: 0.02 is 2%. */
  threshold: z.number().optional(),
  /** Metrics that gate beside the primary ones, or with their own threshold: relative, or in their unit. */
  metrics: z
    .array(z.object({ ...ruleScope, threshold: z.number().optional(), absolute: z.number().optional() }))
    .optional(),
  limits: z
    .array(z.object({ ...ruleScope, min: z.number().optional(), max: z.number().optional() }))
    .optional(),
});

const componentSchema = z.object({ version: z.string(), digest: z.string().optional() });

const fingerprintSchema = z.object({
  machine: machineSchema.optional(),
  /** CPUs that the harness and the node's daemons were kept on. */
  reservedCpus: z.string().optional(),
  components: z.record(z.string(), componentSchema).optional(),
  /** By variant name. `kubeletConfig` is the effective configuration, as the kubelet reported it. */
  variants: z
    .record(
      z.string(),
      z.object({
        kubelet: componentSchema.optional(),
        /** containerd's programs and the OCI runtime, by name. */
        runtime: z.record(z.string(), componentSchema).optional(),
        kubeletConfig: settingsSchema.optional(),
        /** By workload: how many it said that it used. */
        threads: z.record(z.string(), z.string()).optional(),
      }),
    )
    .optional(),
});

export const runSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  status: z.enum(['running', 'complete', 'incomplete']),
  /** Why it is incomplete. */
  reason: z.string().optional(),
  name: z.string(),
  /** `process` means no Kubernetes; `import` means another tool measured. */
  provider: z.string(),
  nodebenchVersion: z.string(),
  startedAt: z.string().optional(),
  finishedAt: z.string().optional(),
  /** Position among result sets imported together, which have no times to order them by. */
  sequence: z.number().optional(),
  /** Planned rounds; with a budget, those begun. Absent when trials have no rounds, and so no pairs. */
  rounds: z.number().optional(),
  budget: z
    .object({
      seconds: z.number(),
      spentSeconds: z.number(),
      /** The rounds after which a case could be settled early. */
      looks: z.array(z.number()),
      /** The cases that were, each with its last round. */
      settled: z.array(z.object({ workload: z.string(), scenario: z.string(), round: z.number() })),
    })
    .optional(),
  seed: z.number().optional(),
  /** The arguments to nodebench that repeat the run. */
  command: z.array(z.string()).optional(),
  /** The CI job and build that made it. */
  ci: z.object({ job: z.string().optional(), build: z.string().optional() }).optional(),
  job: settingsSchema.optional(),
  /** The job's file, which its paths are relative to, as seen from where nodebench was started. */
  jobFile: z.string().optional(),
  experiment: storedExperimentSchema.optional(),
  gate: gateSchema.optional(),
  /** The first is the baseline. `kubelet` holds the settings that the job asked for. */
  variants: z.array(
    z.object({
      name: z.string(),
      kubelet: settingsSchema.optional(),
      /** By name. A digest covers the add-on's objects and images, but not its Secrets' values. */
      addons: z.record(z.string(), componentSchema).optional(),
      /** Its value of each swept key, and the job's own variant that those were crossed with. */
      sweep: z
        .object({
          base: z.string().optional(),
          values: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()])),
        })
        .optional(),
      /** Its node settings, and whether each was seen to act or only reported by the kubelet. */
      features: z
        .array(
          z.object({
            name: z.string(),
            status: z.enum(['proved', 'configured']),
            evidence: z.string().optional(),
          }),
        )
        .optional(),
    }),
  ),
  workloads: z.array(workloadSchema),
  fingerprint: fingerprintSchema,
  warnings: z.array(z.object({ code: z.string(), message: z.string() })),
});

const placementSchema = z.object({
  cpus: z.string(),
  exclusive: z.boolean(),
  /** The container's CFS quota in CPUs: null when it has none, absent when it could not be read. */
  quotaCpus: z.number().nullable().optional(),
  /** The CFS period, read in the pod. */
  quotaPeriodMs: z.number().optional(),
  podQuotaCpus: z.number().nullable().optional(),
  /** How long each exclusive CPU was busy, in the order of `cpus`. One that stayed idle went unused. */
  busySeconds: z.array(z.number()).optional(),
  /** NUMA nodes that it may take memory from. */
  memoryNodes: z.string().optional(),
  /** What the kubelet's pod-resources API says it assigned. The lists are empty where it assigned nothing. */
  assigned: z
    .object({
      cpus: z.string(),
      memoryNodes: z.string(),
      devices: z.array(z.object({ resource: z.string(), ids: z.array(z.string()), numaNodes: z.string() })),
    })
    .optional(),
});

const sourceOutcomeSchema = z.object({
  status: z.enum(['ok', 'failed']),
  reason: z.string().optional(),
  /** How many it served, kept or not. */
  seriesCount: z.number().optional(),
});

export const trialSchema = z.object({
  round: z.number().optional(),
  variant: z.string(),
  scenario: z.string(),
  workload: z.string(),
  status: z.enum(['ok', 'invalid', 'rejected', 'failed']),
  reason: z.string().optional(),
  /**
   * The kind of reason: `placement` (a placement proof failed), `answer`, `metric`, `neighbour`, `admission`,
   * `exit`, `oom`, `timeout`, `output`, `addon`, `feature`, `slices` or `node`.
   */
  cause: z.string().optional(),
  /** How it took turns with the other variants. Absent means by rounds. */
  interleave: z.enum(['slices', 'trials', 'rounds']).optional(),
  /** Which of the run's resident nodes it ran on. */
  residentNode: z.number().optional(),
  metrics: z.record(z.string(), z.number()),
  /** Why each absent metric could not be read. */
  missing: z.record(z.string(), z.string()).optional(),
  /** Metrics whose true value may be higher. */
  lowerBounds: z.array(z.string()).optional(),
  placement: placementSchema.optional(),
  /** Every probed container but the measured one. */
  containers: z
    .array(
      z.object({
        pod: z.string(),
        role: z.enum(['measured', 'load', 'neighbour']),
        container: z.string(),
        placement: placementSchema,
      }),
    )
    .optional(),
  /** Doubts that leave it valid. */
  warnings: z.array(z.object({ code: z.string(), message: z.string() })).optional(),
  neighbour: z.object({ name: z.string(), cpus: z.string() }).optional(),
  /** What the workload said of itself, such as `threads`, `vector` and `data`. */
  labels: z.record(z.string(), z.string()).optional(),
  startedAt: z.string().optional(),
  /** Relative to the result set. */
  log: z.string().optional(),
  /** How each of the job's metric sources fared, by name. */
  sources: z.record(z.string(), sourceOutcomeSchema).optional(),
  /** JSON lines: each series behind the scraped metrics, with its labels and owners. Relative to the result set. */
  seriesLog: z.string().optional(),
  /** pprof CPU profiles of the measured work, by daemon. Relative to the result set. */
  profiles: z.record(z.string(), z.string()).optional(),
});

export type Run = z.infer<typeof runSchema>;
export type Trial = z.infer<typeof trialSchema>;
export type Placement = z.infer<typeof placementSchema>;
export type SourceOutcome = z.infer<typeof sourceOutcomeSchema>;
export type Fingerprint = z.infer<typeof fingerprintSchema>;
export type Component = z.infer<typeof componentSchema>;
export type Gate = z.infer<typeof gateSchema>;
export type MetricInfo = z.infer<typeof metricSchema>;
export type WorkloadInfo = z.infer<typeof workloadSchema>;

export interface ResultSet {
  directory: string;
  run: Run;
  /** In the order they ran. */
  trials: Trial[];
  /** Trouble met while reading, such as a torn last line. */
  warnings: Warning[];
}
