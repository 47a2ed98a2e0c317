import { z } from 'zod';
import { jobAddonFields, variantAddonFields } from './addons.js';
import { kubeletKeys } from './kubelet-keys.js';
import { metricSourceFields } from './metric-sources.js';
import { runtimeFields } from './runtime-keys.js';
import { imagesKey, podKeys } from './pod-keys.js';
import { MAX_VARIANTS } from './sweep.js';
import { targetSchema, targetWith } from './target.js';
import {
  cpusValue,
  durationValue,
  envValue,
  nameValue,
  percentValue,
  scenarioValue,
  textValue,
  threadsValue,
  versionValue,
} from './values.js';
import { companionSchema, loadKey, workloadChoiceSchema } from './workload-choice.js';

export const DEFAULT_KUBERNETES = '1.34.3';
export const MAX_SEED = 2 ** 31 - 1;

const kubeletSchema = z
  .record(z.string(), z.unknown())
  .nullish()
  .transform((settings) => settings ?? {})
  .describe('KubeletConfiguration fields. Mappings merge, lists are replaced, and null removes.');

const variantSchema = z.strictObject({
  name: nameValue.describe('Its name in results.'),
  kubelet: kubeletSchema,
  kubernetes: versionValue.optional().describe("This variant's kubelet version."),
  kubeletBinary: z.string().min(1).optional().describe('Your own kubelet build.'),
  nodeSelector: z
    .record(z.string(), textValue)
    .optional()
    .describe('Chooses its node, with the kubeconfig provider.'),
  threads: threadsValue.optional().describe("Overrides every workload's thread count."),
  env: envValue
    .optional()
    .describe("Added to every workload's environment, which must not set the same variables."),
  ...podKeys,
  ...variantAddonFields,
  ...kubeletKeys,
  ...runtimeFields,
});

const workloadEntrySchema = workloadChoiceSchema.extend({
  as: nameValue.optional().describe('Its name in results, to list one workload twice.'),
  scenarios: z.array(scenarioValue).min(1).optional().describe("Default: the job's."),
  expect: z
    .enum(['shared', 'rejected'])
    .optional()
    .describe('Allows a pod that the static policy will not pin, or that a kubelet will not admit.'),
  load: loadKey,
  neighbour: companionSchema
    .optional()
    .describe('Its neighbour in colocated, written like a workload. Default: itself.'),
});

const ruleFields = {
  metric: z.string().describe('Its name.'),
  workload: nameValue.optional().describe('Default: all that have the metric.'),
  scenario: scenarioValue.optional().describe('Default: all.'),
};

const gateSchema = z.strictObject({
  threshold: percentValue.optional().describe('The smallest change that matters. Default: 2%.'),
  metrics: z
    .array(
      z.strictObject({
        ...ruleFields,
        threshold: percentValue.optional().describe('Its own, in percent.'),
        absolute: z.number().min(0).optional().describe("A threshold in the metric's unit."),
      }),
    )
    .optional()
    .describe('Metrics that gate beside the primary ones. The narrowest rule wins.'),
  limits: z
    .array(
      z
        .strictObject({ ...ruleFields, min: z.number().optional(), max: z.number().optional() })
        .refine(({ min, max }) => min !== undefined || max !== undefined, 'Give it a min or a max.'),
    )
    .optional()
    .describe("Bounds on each variant's median, the baseline's included."),
});

const singleJobSchema = z.strictObject({
  $schema: z.string().optional(),
  apiVersion: z.literal('nodebench/v1').default('nodebench/v1'),
  name: nameValue.optional().describe("Default: the file's name."),
  description: z.string().optional(),
  target: targetSchema.prefault({}).describe('Where the node runs.'),
  kubernetes: versionValue
    .default(DEFAULT_KUBERNETES)
    .describe("The kubelet's version. 1.33 means its newest patch."),
  rounds: z
    .int()
    .min(1)
    .max(1000)
    .optional()
    .describe('Up to 1,000. Default: enough for a verdict, and at least 10.'),
  budget: durationValue
    .optional()
    .describe('Instead of rounds: measures until every verdict is settled, for at most this long.'),
  interleave: z
    .enum(['auto', 'slices', 'trials', 'rounds'])
    .optional()
    .describe('How closely the variants take turns. Default: auto, the closest that is sound for each case.'),
  seed: z.int().min(0).max(MAX_SEED).optional().describe('Decides the order of trials. Default: random.'),
  kubelet: kubeletSchema,
  variants: z
    .array(variantSchema)
    .min(1)
    .max(MAX_VARIANTS)
    .describe(`Up to ${MAX_VARIANTS}. The first is the baseline.`),
  ...podKeys,
  images: imagesKey,
  scenarios: z
    .array(scenarioValue)
    .min(1)
    .default(['alone', 'aggressor'])
    .describe('What runs beside each workload.'),
  workloads: z.array(workloadEntrySchema).min(1).max(100).describe('Up to 100.'),
  aggressor: z
    .strictObject({
      workers: z.int().min(1).max(4096).optional().describe('Default: one for each CPU of the node.'),
      cpus: cpusValue.optional().describe('Its request. Default: what the workload leaves.'),
    })
    .prefault({}),
  gate: gateSchema.optional(),
  profile: z.boolean().optional().describe('Takes CPU profiles of the kubelet and containerd in each trial.'),
  ...metricSourceFields,
  ...jobAddonFields,
  ...kubeletKeys,
  ...runtimeFields,
  timeouts: z
    .strictObject({
      node: durationValue.default('2m').describe('For each daemon to start or stop.'),
      pod: durationValue.default('2m').describe('For a pod to start or go away.'),
    })
    .prefault({}),
  binaries: z
    .strictObject({
      folder: z.string().optional().describe('Your own node programs.'),
      mirror: z.string().optional().describe('Wins over NODEBENCH_MIRROR.'),
    })
    .prefault({}),
  compiler: z.string().optional().describe('The C compiler for the target. Default: $CC, else cc.'),
});

const { shape } = singleJobSchema;
// A default here would override the job's own value, so each is taken off.
const kubeletOverride = z.record(z.string(), z.unknown()).describe('KubeletConfiguration fields.');

const overridesSchema = z
  .strictObject({
    kubernetes: versionValue,
    rounds: shape.rounds,
    budget: shape.budget,
    interleave: shape.interleave,
    kubelet: kubeletOverride,
    scenarios: shape.scenarios.unwrap(),
    aggressor: shape.aggressor.unwrap(),
    gate: gateSchema,
    timeouts: z.strictObject({ node: durationValue, pod: durationValue }).partial(),
    binaries: shape.binaries.unwrap(),
    compiler: shape.compiler,
    ...podKeys,
    images: imagesKey,
    profile: shape.profile,
    ...metricSourceFields,
    ...jobAddonFields,
    ...kubeletKeys,
    ...runtimeFields,
    variants: z
      .record(z.string(), variantSchema.omit({ name: true }).extend({ kubelet: kubeletOverride.optional() }))
      .describe('By name.'),
    workloads: z
      .record(z.string(), workloadEntrySchema.omit({ name: true, path: true, as: true }))
      .describe('By `as`, else by name, else by the last part of `path`.'),
  })
  .partial()
  .meta({ id: 'overrides', description: "Merged over the job's own values, for this target." });

const placedTargetSchema = targetWith({
  name: nameValue
    .refine((name) => !/\.(json|html|xml)$/i.test(name), "It names a folder beside the job's own files.")
    .describe('Also its folder in the results.'),
  overrides: overridesSchema.optional(),
});

export const jobSchema = singleJobSchema.extend({
  sweep: z
    .record(z.string(), z.unknown())
    .optional()
    .describe(
      'A list of values for any key of a variant, such as resources.limits.cpu. Each makes a variant, crossed with `variants`.',
    ),
  targets: z
    .array(placedTargetSchema)
    .min(1)
    .max(64)
    .optional()
    .describe(
      'Runs the job on each, instead of `target`. Up to 64, each with a `name` and optional `overrides`.',
    ),
  concurrency: z.int().min(1).max(64).optional().describe('How many targets run at a time. Default: 4.'),
});

/** As a file has it, before its sweep is made into variants. */
export const jobFileSchema = jobSchema.partial({ variants: true });

export type JobSpec = z.infer<typeof singleJobSchema>;
export type PlacedTarget = z.infer<typeof placedTargetSchema>;
export type VariantSpec = z.infer<typeof variantSchema>;
export type WorkloadEntry = z.infer<typeof workloadEntrySchema>;
