import { Command, InvalidArgumentError, Option } from 'commander';
import { listOf, plural } from '../analysis/wording.js';
import type { ImportOptions } from '../result/import/import-files.js';
import { lacksKubernetes, withCaveat } from '../result/no-kubernetes.js';
import { printNote, printWarnings } from './output.js';

const EXAMPLES = `
Examples:
  nodebench import old.txt new.txt --out results/go && nodebench compare results/go
  nodebench import hyperfine.json --out results/commands
  nodebench import nightly.csv --out results/nightly && nodebench history results/nightly
  nodebench import night-1.json night-2.json --runs --out results/nights

A CSV needs the columns workload, metric and value. It may add variant, round, scenario,
better (lower or higher), primary, unit, and run, which makes one result set per value.`;

export function importCommand(): Command {
  return new Command('import')
    .description('Turn CSV, Go benchmark text, hyperfine, PerfData or kube-burner JSON into a result set.')
    .argument('<file...>', 'with several, each file is a variant and the first is the baseline')
    .requiredOption('--out <dir>', 'the folder to write')
    .option('--runs', 'each file, or each folder of files, is a run of a history instead')
    .option('--primary <metric>', 'the metric that decides the verdict')
    .option('--better <metric=higher|lower>', "a metric's direction; repeatable", addDirection)
    .addOption(
      new Option('--decimal <mark>', 'for a CSV whose numbers read both ways').choices(['point', 'comma']),
    )
    .addHelpText('after', EXAMPLES)
    .action(importResults);
}

function addDirection(text: string, earlier: ImportOptions['better']): ImportOptions['better'] {
  const [, metric, direction] = /^(.+)=(higher|lower)$/.exec(text) ?? [];
  if (!metric) throw new InvalidArgumentError('Write it like score=higher or score=lower.');
  return { ...earlier, [metric]: direction === 'higher' ? 'higher' : 'lower' };
}

async function importResults(paths: string[], flags: ImportOptions): Promise<void> {
  const { importFiles } = await import('../result/import/import-files.js');
  const sets = await importFiles(paths, flags);
  const { run } = sets[0]!;
  printWarnings(run.warnings);
  const trials = plural(
    sets.reduce((sum, set) => sum + set.trials.length, 0),
    'trial',
  );
  const runs = sets.length > 1 ? ` in ${plural(sets.length, 'run')}` : '';
  const variants = listOf(run.variants.map(({ name }) => name));
  printNote(
    `Imported ${trials}${runs} to ${withCaveat(flags.out, lacksKubernetes(run))}. Variants: ${variants}.`,
  );
  if (run.name !== 'imported') {
    printNote(
      `Its job is "${run.name}". \`history --check\` judges one job: to gate several, import all their files at once with --runs.`,
    );
  }
  printNote(`Next, run \`nodebench ${run.sequence === undefined ? 'compare' : 'history'}\` on that folder.`);
}
