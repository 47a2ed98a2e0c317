import { lstatSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Argument, Command } from 'commander';
import { messageOf, NodebenchError } from '../base/errors.js';
import { packagePath } from '../base/package.js';
import { shellQuote } from '../host/quote.js';
import type { CiFlags } from './init-ci.js';
import { printNote } from './output.js';

const TEMPLATE_NAME = 'my-workload';

const EXAMPLES = `
Examples:
  nodebench init                    writes job.yaml
  nodebench init job numa.yaml
  nodebench init workload sieve     writes sieve/, with a job that runs it
  nodebench init ci github          writes a nightly job; or gitlab, prow, cronjob
  nodebench init ci gitlab --job job.yaml --package ./kube-nodebench-0.1.0.tgz

It never overwrites a file.`;

/** Texts by their paths. */
type Files = Map<string, string>;

export function initCommand(): Command {
  return new Command('init')
    .description('Write a job file, a workload or a nightly CI job to start from.')
    .addArgument(new Argument('[kind]', 'what to write').choices(['job', 'workload', 'ci']).default('job'))
    .argument(
      '[name]',
      `the job's file (default: job.yaml), the workload's folder (default: ${TEMPLATE_NAME}) or the CI system`,
    )
    .option(
      '--package <source>',
      'for ci: where npm gets nodebench, such as a git URL (default: a variable to set)',
    )
    .option('--job <job>', 'for ci: the job to run, by its name or its path in the repository')
    .option('--out <file>', 'for ci: where to write it (default: where that system looks)')
    .addHelpText('after', EXAMPLES)
    .action(init);
}

async function init(kind: string, name: string | undefined, flags: CiFlags): Promise<void> {
  if (kind === 'ci') return initCi(name, flags);
  const [flag] = Object.keys(flags);
  if (flag) throw new NodebenchError('input', `--${flag} is only for init ci.`, { hint: 'Leave it out.' });
  return kind === 'job' ? initJob(name || 'job.yaml') : initWorkload(name || TEMPLATE_NAME);
}

async function initCi(system: string | undefined, flags: CiFlags): Promise<void> {
  const { path, text, steps } = await (await import('./init-ci.js')).nightlyJob(system, flags);
  await writeNew(new Map([[path, text]]));
  printNote(`Wrote ${path}. Before the first night:`);
  for (const step of steps) printNote(`  - ${step}`);
}

async function initJob(path: string): Promise<void> {
  if (/\.json$|\/$/i.test(path))
    throw new NodebenchError('input', `${path} is no name for a YAML file.`, { hint: 'End it in .yaml.' });
  await writeNew(new Map([[path, await template('job.yaml', path)]]));
  printNote(`Wrote ${path}. Next: nodebench plan ${shellQuote([path])}`);
}

async function initWorkload(folder: string): Promise<void> {
  const files: Files = new Map();
  for (const name of await readdir(packagePath('templates/workload'))) {
    const path = join(folder, name);
    files.set(path, (await template(`workload/${name}`, path)).replaceAll(TEMPLATE_NAME, nameOf(folder)));
  }
  await writeNew(files);
  printNote(`Wrote ${folder}. Next: nodebench run ${shellQuote([join(folder, 'job.yaml')])}`);
}

/** Starts with a letter, so that YAML reads it as text. */
function nameOf(folder: string): string {
  const name = basename(resolve(folder)).replace(/[^\w.+-]+/g, '-');
  return /^(?!(?:null|true|false)$)[a-z].{0,62}/i.exec(name)?.[0] ?? TEMPLATE_NAME;
}

async function template(name: string, target: string): Promise<string> {
  const text = await readFile(packagePath(`templates/${name}`), 'utf8');
  return text.replace(/(?<=\$schema=)[./]+schemas/, () => schemaFolderFrom(target));
}

/** Relative only inside the project that holds this installation, where the two move together. */
function schemaFolderFrom(file: string): string {
  const schemas = packagePath('schemas');
  const project = dirname(schemas).split(`${sep}node_modules${sep}`)[0]!;
  return resolve(file).startsWith(project + sep)
    ? relative(dirname(file), schemas).replaceAll(sep, '/')
    : pathToFileURL(schemas).href;
}

async function writeNew(files: Files): Promise<void> {
  const taken = [...files.keys()].find(isTaken);
  if (taken) throw new NodebenchError('input', `${taken} exists already.`, { hint: 'Name another path.' });
  for (const [path, text] of files) {
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text, { flag: 'wx' });
    } catch (cause) {
      throw new NodebenchError('input', `Cannot write ${path}: ${messageOf(cause)}.`, { cause });
    }
  }
}

function isTaken(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}
