import { basename, dirname, extname, relative, resolve, sep } from 'node:path';
import { NodebenchError } from '../../base/errors.js';
import { groupBy } from '../../base/group-by.js';
import type { Warning } from '../../base/warning.js';
import { quoted, type ParsedFile, type Placed } from './measurement.js';

/** Gives each group its variant, its run and its full name, all of which depend on the other files. */
export function placeGroups(files: readonly ParsedFile[], filesAreRuns: boolean): Placed[] {
  const paths = files.map(({ path }) => path);
  const names = fileNames(paths);
  const runs = filesAreRuns ? runNames(files, names) : [];
  const ambiguous = namesInSeveralNamespaces(files);
  return files.flatMap((file, position) => {
    const holdsSeveral = file.groups.some(({ variant }) => variant !== file.groups[0]?.variant);
    const variantOf = (own: string | undefined): string => {
      // Not the file's name, which often holds a date and would start a new series of history every night.
      if (filesAreRuns || files.length === 1) return own ?? 'default';
      return holdsSeveral ? `${names[position]}/${own}` : names[position]!;
    };
    // A night's files are one job, whichever of them that night has.
    const source = filesAreRuns ? { ...file, job: undefined } : file;
    return file.groups.map((group) => ({
      ...group,
      file: source,
      run: group.run ?? runs[position],
      variant: variantOf(group.variant),
      workload: ambiguous.has(group.workload) ? `${group.namespace ?? ''}.${group.workload}` : group.workload,
    }));
  });
}

/** Says where the variants of one run differ in more than the user may have meant them to. */
export function unlikeVariantWarnings(groups: readonly Placed[]): Warning[] {
  const differences = new Map<string, string>();
  for (const own of groupBy(groups, ({ run, workload }) => `${run}\0${workload}`).values()) {
    const facts = own.flatMap(({ machine, namespace, variant }) =>
      Object.entries({ ...machine, ...(namespace && { pkg: namespace }) }).map(([key, value]) => ({
        key,
        value,
        variant,
      })),
    );
    for (const [key, [first, ...others]] of groupBy(facts, (fact) => fact.key)) {
      const other = others.find(({ value }) => value !== first!.value);
      if (other && !differences.has(key))
        differences.set(
          key,
          `${key} is ${quoted(first!.value)} in ${quoted(first!.variant)} and ${quoted(other.value)} in ${quoted(other.variant)}`,
        );
    }
  }
  if (differences.size === 0) return [];
  const message = `The variants were not measured alike, which may be the cause of any change: ${[...differences.values()].join('; ')}.`;
  return [{ code: 'unlike-variants', message }];
}

/** A name that is ambiguous in one file is written in full in all, so that it still matches across them. */
function namesInSeveralNamespaces(files: readonly ParsedFile[]): Set<string> {
  return new Set(
    files.flatMap(({ groups }) =>
      [...groupBy(groups, ({ workload }) => workload)]
        .filter(([, own]) => own.some(({ namespace }) => namespace !== own[0]!.namespace))
        .map(([workload]) => workload),
    ),
  );
}

/** The shortest kind of name that tells the files apart. */
function fileNames(paths: readonly string[]): string[] {
  const stem = (path: string): string => basename(path, extname(path));
  const folder = (path: string): string => basename(dirname(path));
  for (const nameOf of [stem, folder, (path: string) => path]) {
    const names = paths.map(nameOf);
    if (new Set(names).size === paths.length) return names;
  }
  throw new NodebenchError('input', 'The same file is named twice.', { hint: 'Name each file once.' });
}

/** Where the files lie in several folders, a folder is a run, as a CI job's artifacts are. */
function runNames(files: readonly ParsedFile[], names: readonly string[]): string[] {
  const folders = files.map(({ path }) => dirname(resolve(path)));
  if (new Set(folders).size === 1) return runNamesInOneFolder(files, names);
  let root = folders[0]!;
  while (folders.some((folder) => relative(root, folder).split(sep)[0] === '..')) root = dirname(root);
  return folders.map((folder) => relative(root, folder) || '.');
}

/** Where a tool writes a file for each of a night's jobs, the next run begins when a job comes again. */
function runNamesInOneFolder(files: readonly ParsedFile[], names: readonly string[]): string[] {
  const timeOf = ({ groups }: ParsedFile): string => groups[0]?.startedAt ?? '';
  const runs = [...names];
  let current: { name: string; jobs: Set<string> } | undefined;
  for (const [position, file] of [...files.entries()].sort(([, a], [, b]) =>
    timeOf(a).localeCompare(timeOf(b)),
  )) {
    if (file.job === undefined) continue;
    if (!current || current.jobs.has(file.job)) current = { name: names[position]!, jobs: new Set() };
    current.jobs.add(file.job);
    runs[position] = current.name;
  }
  return runs;
}
