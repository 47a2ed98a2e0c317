import { shortDigest } from '../base/digest.js';
import { groupBy } from '../base/group-by.js';
import { flatten } from '../base/record.js';
import { caseFacts, changedFacts, nodeFacts, type FactChange } from '../experiment/facts.js';
import { OCI_RUNTIMES } from '../experiment/runtime.js';
import type { Component, Run, WorkloadInfo } from '../result/format.js';
import type { SettingDifference } from './analysis.js';
import { distinct } from './grouping.js';

interface VariantOfRun {
  run: Run;
  variant: string;
}

const LOCATION = /^(unix:\/\/)?\//;

/** All that tells two variants apart, of one run or two. */
export function settingDifferences(baseline: VariantOfRun, candidate: VariantOfRun): SettingDifference[] {
  const cases = caseChanges(baseline, candidate);
  const counts = groupBy([...cases.values()].flat(), describeSetting);
  // What differs alike in every case is said once.
  const podSettings = [...cases].flatMap(([{ workload }, changes]) =>
    changes.map((change) => {
      const isGeneral = counts.get(describeSetting(change))!.length === cases.size;
      return { ...change, key: isGeneral ? change.key : `${workload} ${change.key}`, asked: true };
    }),
  );
  const once = new Map(podSettings.map((setting) => [describeSetting(setting), setting]));
  return [...nodeDifferences(baseline, candidate), ...once.values()];
}

/** What differs in the pods of each case that both sides ran. Empty unless both stored their experiment. */
export function caseChanges(
  baseline: VariantOfRun,
  candidate: VariantOfRun,
): Map<{ workload: string; scenario: string }, FactChange[]> {
  const [first, second] = [baseline.run.experiment, candidate.run.experiment];
  if (!first || !second) return new Map();
  return new Map(
    first.cases.flatMap((was) => {
      const is = second.cases.find(
        ({ workload, scenario }) => workload === was.workload && scenario === was.scenario,
      );
      if (!is) return [];
      const changes = changedFacts(
        caseFacts(first, was, baseline.variant),
        caseFacts(second, is, candidate.variant),
      );
      return [[was, changes] as const];
    }),
  );
}

/** Compares the kubelets' effective configurations when both were recorded, and otherwise what the jobs asked for. */
export function nodeDifferences(baseline: VariantOfRun, candidate: VariantOfRun): SettingDifference[] {
  const sides = [baseline, candidate];
  const asked = sides.map(({ run, variant }) =>
    flatten(run.variants.find(({ name }) => name === variant)?.kubelet),
  );
  const effective = sides.map(({ run, variant }) => run.fingerprint.variants?.[variant]?.kubeletConfig);
  const [first, second] = effective.every(Boolean) ? effective.map((config) => flatten(config)) : asked;
  const settings = changedFacts(first!, second!)
    .map((change) => ({ ...change, asked: asked[0]!.get(change.key) !== asked[1]!.get(change.key) }))
    .filter((difference) => !isPlumbing(difference));
  const addons = addonDifferences(sides);
  const programs = runtimeDifferences(sides);
  const [was, is] = sides.map(({ run, variant }) => run.experiment && nodeFacts(run.experiment, variant));
  const planned = (was && is ? changedFacts(was, is) : [])
    .filter(({ key }) => ![...addons, ...programs].some((recorded) => recorded.key === key))
    .map((change) => ({ ...change, asked: true }));
  return [...settings, ...addons, ...programs, ...planned];
}

/** The programs that really ran. Those that each run had in all its variants are a difference of the runs. */
function runtimeDifferences(sides: readonly VariantOfRun[]): SettingDifference[] {
  const [first, second] = sides.map(({ run, variant }) => {
    const programs = Object.entries(run.fingerprint.variants?.[variant]?.runtime ?? {});
    return new Map(
      programs
        .filter(([name]) => name !== 'ctr' && !sides.every((side) => side.run.fingerprint.components?.[name]))
        .map(([name, program]) =>
          OCI_RUNTIMES.includes(name)
            ? ['runtime.oci', `${name} ${describeComponent(program)}`]
            : [name === 'containerd' ? 'runtime.containerd' : 'runtime.shim', describeComponent(program)],
        ),
    );
  });
  if (first!.size === 0 || second!.size === 0) return [];
  const changes = changedFacts(first!, second!).map((change) => ({ ...change, asked: true }));
  const hasOtherContainerd = changes.some(({ key }) => key === 'runtime.containerd');
  return changes.filter(({ key }) => key !== 'runtime.shim' || !hasOtherContainerd);
}

/** An add-on whose objects or images changed under the same version is told apart by its digest. */
function addonDifferences(sides: readonly VariantOfRun[]): SettingDifference[] {
  const [first, second] = sides.map(
    ({ run, variant }) =>
      new Map(Object.entries(run.variants.find(({ name }) => name === variant)?.addons ?? {})),
  );
  return distinct([...first!.keys(), ...second!.keys()]).flatMap((name) => {
    const [was, is] = [first!.get(name), second!.get(name)];
    const sameVersion = was?.version === is?.version;
    if (sameVersion && was?.digest === is?.digest) return [];
    const [before = '', after = ''] = [was, is].map((addon) =>
      addon && sameVersion ? describeComponent(addon) : (addon?.version ?? 'absent'),
    );
    return { key: `add-on ${name}`, before, after, asked: true };
  });
}

export function describeSetting({ key, before, after }: FactChange): string {
  return `${key}: ${before} → ${after}`;
}

/** Each node has folders and ports of its own, which say nothing about its behaviour. */
function isPlumbing({ key, before, after, asked }: SettingDifference): boolean {
  if (asked) return false;
  if (/(^p|P)ort$/.test(key)) return Number(before) > 0 && Number(after) > 0;
  return LOCATION.test(before) && LOCATION.test(after);
}

/** In a fixed order, so that equal parameters read alike. */
export function describeParams(params: WorkloadInfo['params']): string {
  return [...flatten(params)]
    .map((entry) => entry.join('='))
    .sort()
    .join(', ');
}

/** The digest tells a patched build from the release that it claims to be. */
export function describeComponent({ version, digest }: Component): string {
  return digest ? `${version} (${shortDigest(digest)})` : version;
}
