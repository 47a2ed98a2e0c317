import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { packagePath } from '../src/base/package.js';
import { loadJobWithFlags } from '../src/cli/job-options.js';
import { loadJob } from '../src/job/load.js';
import { makePlan } from '../src/plan/plan.js';
import { localProvider } from '../src/provider/local.js';
import { chooseVariant, parseKubelets } from '../src/run/bisect-kubelets.js';
import { loadWorkloads } from '../src/workload/load.js';
import { nodebench } from './support/cli.js';
import { folderWith } from './support/folder.js';
import { runCommands } from './support/commands.js';
import { provideFile, provideHistory, provideResultSet } from './support/doc-examples.js';
import { codeBlocks, PAGES, prose } from './support/markdown.js';
import { MACHINE } from './support/result-sets.js';

const OFFLINE = ['compare', 'check', 'report', 'export', 'history', 'import', 'init'];
const JOB_KEYS = ['variants', 'workloads', 'target', 'kubelet', 'gate', 'scenarios', 'binaries', 'aggressor'];
const SMALLEST_JOB = { variants: [{ name: 'a' }, { name: 'b' }], workloads: [{ name: 'npb-cg' }] };
const READERS_FILES = /\b(path|archive|rootfs|binary|kubeletBinary|files|data):/;
const LARGE_MACHINE = {
  ...MACHINE,
  memoryBytes: 256 * 2 ** 30,
  cpus: [...Array(64).keys()].map((id) => {
    const socket = (id >> 4) % 2;
    return { id, core: id % 32, socket, numaNode: socket };
  }),
};

const cliFiles = readdirSync(packagePath('src/cli')).filter((file) => file !== 'main.ts');
const modules = [];
for (const file of cliFiles) modules.push(await import(packagePath(`src/cli/${file}`)));
const allCommands = () =>
  modules.flatMap((module) =>
    Object.entries(module).flatMap(([name, create]) => (/^[a-z]+Command$/.test(name) ? create() : [])),
  );

/** The arguments of each call to nodebench in a snippet, less any remark. A synopsis, with [options], is not one. */
function examplesIn(code) {
  const calls = code.replace(/ *\\\n */g, ' ').matchAll(/(?:^|&&|\$|npx|sudo) *nodebench ([^\n#|&;<>]*)/gm);
  return [...calls]
    .map(([, text]) => text.replace(/ {3,}[a-z].*/, ''))
    .map((text) => (text.split("'").length % 2 === 0 ? text.replace(/'\s*$/, '') : text).trim())
    .filter((text) => !/ \[|\.\.\.|`|\$\(/.test(text));
}

function wordsOf(text) {
  const { stdout } = execaSync('sh', ['-c', `printf '%s\\n' ${text}`], { env: { ARTIFACTS: 'artifacts' } });
  return stdout.split('\n');
}

function jobSnippets(page) {
  return codeBlocks(page)
    .filter(({ language }) => language === 'yaml')
    .map(({ code }) => code)
    .filter((code) => new RegExp(`^(${JOB_KEYS.join('|')}):`, 'm').test(code));
}

/** Plans against a made-up machine, so that no example reaches the target that it names. */
async function plan(job) {
  if (job.spec.target.provider === 'kubeconfig') return;
  const workloads = await loadWorkloads(job);
  makePlan({ job, workloads, machine: LARGE_MACHINE, provider: localProvider, seed: 1 });
}

/** Throws unless the command line parses. Undefined for one that only asks for help. */
async function parseOnly(args) {
  let parsed;
  const commands = allCommands();
  for (const command of [...commands, ...commands.flatMap((each) => each.commands)])
    command.action(() => void (parsed = { operands: command.args, flags: command.opts() }));
  const { exitCode, stderr } = await runCommands(commands, args);
  if (exitCode !== 0) throw new Error(stderr);
  return parsed;
}

async function tryJob(name, [jobName, ...kubelets], flags) {
  if (/\.(ya?ml|json)$/.test(jobName)) {
    const shipped = packagePath(jobName);
    provideFile(jobName, existsSync(shipped) ? readFileSync(shipped, 'utf8') : stringify(SMALLEST_JOB));
  }
  const variant = Array.isArray(flags.variant) ? flags.variant : undefined;
  for (const [, path] of (variant ?? []).join().matchAll(/kubeletBinary=([^,]+)/g))
    provideFile(path.replace(/^[/~]/, './'));
  // Another provider may need keys that only the reader's own job has.
  const job = await loadJobWithFlags(jobName, { ...flags, variant, provider: undefined });
  await plan(job);
  if (name !== 'bisect') return;
  parseKubelets(kubelets);
  chooseVariant(job, flags.variant);
}

async function tryOffline(args, operands, flags) {
  const [name] = args;
  for (const operand of name === 'init' ? [] : operands) {
    if (name === 'import') provideFile(operand);
    else if (name === 'history') await provideHistory(operand);
    else await provideResultSet(operand, flags);
  }
  const { exitCode, stderr } = await runCommands(allCommands(), args);
  if (exitCode !== 0) throw new Error(`exit code ${exitCode}: ${stderr}`);
}

async function tryExample(text) {
  const args = wordsOf(text);
  const parsed = await parseOnly(args);
  if (!parsed) return;
  if (OFFLINE.includes(args[0])) await tryOffline(args, parsed.operands, parsed.flags);
  else if (['run', 'plan', 'bisect', 'up'].includes(args[0]) && parsed.operands.length > 0)
    await tryJob(args[0], parsed.operands, parsed.flags);
}

/** Tries them in order in one new folder, since an example may use what an earlier one made. */
async function failuresOf(examples) {
  const failures = [];
  process.chdir(folderWith());
  onTestFinished(() => process.chdir(packagePath('.')));
  for (const text of examples)
    await tryExample(text).catch((error) => failures.push(`nodebench ${text}: ${error.message}`));
  return failures;
}

function anchorsOf(page) {
  return [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

describe.for(PAGES)('%s', (page) => {
  const shell = codeBlocks(page).filter(({ language }) => ['sh', 'bash', 'console'].includes(language));
  const examples = shell.flatMap(({ code }) => examplesIn(code));

  test.runIf(examples.length > 0)('its commands run, or plan when they need a node', async () => {
    expect(await failuresOf(examples)).toEqual([]);
  });

  test.for(jobSnippets(page))(
    'job snippet %# is valid, and plans unless it needs your files',
    async (code) => {
      const folder = folderWith({ 'job.yaml': { ...SMALLEST_JOB, ...parse(code) } });
      const job = await loadJob(join(folder, 'job.yaml'), { target: parse(code).targets?.[0].name });
      await expect(READERS_FILES.test(code) ? Promise.resolve() : plan(job)).resolves.toBeUndefined();
    },
  );

  test('its relative links resolve', () => {
    const links = [...prose(page).matchAll(/\]\((?!\w+:)([^)\s]+)/g)].map(([, link]) => link);
    const broken = links.filter((link) => {
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(page), decodeURI(file)) : page;
      if (!existsSync(packagePath(target))) return true;
      return anchor !== undefined && target.endsWith('.md') && !anchorsOf(target).includes(anchor);
    });
    expect(broken).toEqual([]);
  });
});

test.for(allCommands().map((command) => command.name()))('%s --help has examples that work', async (name) => {
  const { stdout } = await runCommands(allCommands(), [name, '--help']);
  const examples = examplesIn(stdout);
  expect(examples).not.toEqual([]);
  expect(await failuresOf(examples)).toEqual([]);
});

test('the program offers every command', async () => {
  const { stdout } = await nodebench(['--help']);
  const names = allCommands().map((command) => command.name());
  expect(names.filter((name) => !stdout.includes(`\n  ${name} `))).toEqual([]);
});

test('a wrong command, flag or job in an example is noticed', async () => {
  const wrong = examplesIn(
    'nodebench ran quick && nodebench run quick --round 2\n$ nodebench plan quack # no',
  );
  expect(await failuresOf(wrong)).toHaveLength(3);
});
