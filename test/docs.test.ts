import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { execaSync } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { packagePath } from '../src/base/package.js';
import { allCommands } from '../src/cli/commands.js';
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
import { examplesIn, pageExamples, snippets, unreadBlocks } from './support/doc-snippets.js';
import { brokenLinks, codeBlocks, PAGES, relativeLinks } from './support/markdown.js';
import { MACHINE } from './support/result-sets.js';

const OFFLINE = ['compare', 'check', 'report', 'export', 'history', 'import', 'init'];
const SMALLEST_JOB = { variants: [{ name: 'a' }, { name: 'b' }], workloads: [{ name: 'npb-cg' }] };
const READERS_FILES = /\b(path|archive|rootfs|binary|kubeletBinary|kubeletFile|files|data):/;
const LARGE_MACHINE = {
  ...MACHINE,
  memoryBytes: 256 * 2 ** 30,
  cpus: [...Array(64).keys()].map((id) => {
    const socket = (id >> 4) % 2;
    return { id, core: id % 32, socket, numaNode: socket };
  }),
};

function wordsOf(text) {
  const { stdout } = execaSync('sh', ['-c', `printf '%s\\n' ${text}`], { env: { ARTIFACTS: 'artifacts' } });
  return stdout.split('\n');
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
  if (jobName === 'results/example')
    provideFile(`${jobName}/run.json`, readFileSync(packagePath(`${jobName}/run.json`), 'utf8'));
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

/** Throws unless the snippet is a valid job, or part of one. */
async function tryJobSnippet(code) {
  const folder = folderWith({ 'job.yaml': { ...SMALLEST_JOB, ...parse(code) } });
  const job = await loadJob(join(folder, 'job.yaml'), { target: parse(code).targets?.[0].name });
  if (!READERS_FILES.test(code)) await plan(job);
}

/** Throws unless the snippet is a valid workload.yaml, or part of one. */
async function tryWorkloadSnippet(code) {
  const folder = folderWith({
    'job.yaml': { ...SMALLEST_JOB, workloads: [{ path: '.' }] },
    'workload.yaml': { name: 'mine', image: 'example.com/mine:1', ...parse(code) },
  });
  await plan(await loadJob(join(folder, 'job.yaml')));
}

const pageWith = (text) => join(folderWith({ 'page.md': text }), 'page.md');
const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\`\n`;

describe.for(PAGES)('%s', (page) => {
  test('every command and YAML block is found, and its commands run, or plan when they need a node', async () => {
    expect(unreadBlocks(page)).toEqual([]);
    expect(await failuresOf(pageExamples(page))).toEqual([]);
  });

  test.for(snippets(page, 'job'))(
    'job snippet %# is valid, and plans unless it needs your files',
    async (code) => {
      await expect(tryJobSnippet(code)).resolves.toBeUndefined();
    },
  );

  test.for(snippets(page, 'workload'))('workload snippet %# is valid', async (code) => {
    await expect(tryWorkloadSnippet(code)).resolves.toBeUndefined();
  });

  test('its relative links resolve', () => {
    expect(brokenLinks(page)).toEqual([]);
  });
});

test('the manual has commands, jobs, workloads and links for those tests to find', () => {
  expect(PAGES).toContain('docs/reference/method.md');
  expect(pageExamples('README.md')).not.toEqual([]);
  expect(
    PAGES.flatMap((page) => snippets(page, 'job')).filter((code) => !READERS_FILES.test(code)),
  ).not.toEqual([]);
  expect(PAGES.flatMap((page) => snippets(page, 'workload'))).not.toEqual([]);
  expect(relativeLinks('README.md').filter((link) => PAGES.includes(link))).not.toEqual([]);
});

test('the README links to every page', () => {
  const linked = relativeLinks('README.md').map((link) => link.split('#')[0]);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(['README.md']);
});

test.for(['docs/first-run.md', 'docs/read-a-result.md'])(
  '%s quotes what the example prints',
  async (page) => {
    let printed = '';
    for (const command of ['compare', 'check'])
      printed += (await runCommands(allCommands(), [command, packagePath('results/example')])).stdout;
    const quotes = codeBlocks(page)
      .filter(({ language }) => language === 'text' || language === 'console')
      .flatMap(({ code }) => code.split(/^(?:\$ .*|\.\.\.)\n/m).filter(Boolean));
    expect(quotes).not.toEqual([]);
    for (const quote of quotes) expect(stripVTControlCharacters(printed)).toContain(quote);
  },
);

test.for(allCommands().map((command) => command.name()))('%s --help has examples that work', async (name) => {
  const { stdout } = await runCommands(allCommands(), [name, '--help']);
  const examples = examplesIn(stdout);
  expect(examples).not.toEqual([]);
  expect(await failuresOf(examples)).toEqual([]);
});

test('the commands tried here are those that the program offers', async () => {
  const { stdout } = await nodebench(['--help']);
  const listed = /^Commands:\n(.*?)\n\n/ms.exec(stdout)[1].match(/(?<=^ {2})\S+/gm);
  expect(new Set(listed)).toEqual(new Set(['help', ...allCommands().map((command) => command.name())]));
});

describe('a planted mistake is noticed:', () => {
  test('a wrong command, flag or job in an example', async () => {
    const code = 'nodebench ran quick && nodebench run quick --round 2\n$ nodebench plan quack # no';
    expect(await failuresOf(pageExamples(pageWith(fenced('sh', code))))).toHaveLength(3);
  });

  test.for([
    ['an unknown key', 'variants: [{ name: a, kubelets: {} }]', /kubelets/],
    ['an unknown key beside your files', 'workloads: [{ path: mine, cpu: 1 }]', /cpu/],
    ['a pod that cannot fit', 'workloads: [{ name: npb-cg, cpus: 500 }]', /500/],
  ])('%s in a job snippet', async ([, code, message]) => {
    const [snippet] = snippets(pageWith(fenced('yaml', code)), 'job');
    await expect(tryJobSnippet(snippet)).rejects.toThrow(message);
  });

  test.for([
    ['a command in another kind of block', 'shell', 'nodebench run quick'],
    ['a command in a block of no kind', '', 'nodebench run quick'],
    ['a command where none is looked for', 'sh', 'time nodebench run quick'],
    ['YAML that is no job, workload or object', 'yaml', 'varaints: []'],
    ['a job in another kind of block', 'yml', 'variants: []'],
  ])('%s', ([, language, code]) => {
    expect(unreadBlocks(pageWith(fenced(language, code)))).toEqual([`${code}\n`]);
  });

  test('an unknown key in a workload snippet', async () => {
    const [snippet] = snippets(pageWith(fenced('yaml', 'metrics: { time_s: { units: s } }')), 'workload');
    await expect(tryWorkloadSnippet(snippet)).rejects.toThrow(/units/);
  });

  test('a link to a missing file or heading', () => {
    const page = pageWith(
      '# A title\n[a](#a-title) [b](#other) [c](gone.md) <img src="gone.png">\n\n[d]: lost.md',
    );
    expect(brokenLinks(page)).toEqual(['#other', 'gone.md', 'gone.png', 'lost.md']);
  });
});
