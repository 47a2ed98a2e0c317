import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isScalar, parseAllDocuments, visit } from 'yaml';
import { NodebenchError } from '../base/errors.js';
import { packagePath } from '../base/package.js';
import { suggest } from '../base/suggestion.js';

export interface CiFlags {
  package?: string;
  job?: string;
  out?: string;
}

interface CiSystem {
  /** In jobs/ci. The last one's opening comment lists what the user has to do. */
  templates: string[];
  path: string;
  /** Its job starts in a checkout of the user's repository, and so can read files there. */
  hasCheckout: boolean;
}

const GITLAB_ROOT = '.gitlab-ci.yml';
const PACKAGE = 'NODEBENCH_PACKAGE';
const SYSTEMS = new Map<string, CiSystem>([
  [
    'github',
    { templates: ['github-nightly.yaml'], path: '.github/workflows/nodebench.yaml', hasCheckout: true },
  ],
  ['gitlab', { templates: ['gitlab-nightly.yaml'], path: GITLAB_ROOT, hasCheckout: true }],
  ['prow', { templates: ['prow-periodic.yaml'], path: 'nodebench-periodic.yaml', hasCheckout: false }],
  [
    'cronjob',
    { templates: ['rbac.yaml', 'cronjob.yaml'], path: 'nodebench-cronjob.yaml', hasCheckout: false },
  ],
]);

/** A nightly job for one CI system, and the steps that only its user can take. */
export async function nightlyJob(
  name: string | undefined,
  flags: CiFlags,
): Promise<{ path: string; text: string; steps: string[] }> {
  const system = SYSTEMS.get(name ?? '');
  if (name === undefined || !system) {
    const problem =
      name === undefined ? 'init ci needs a CI system.' : `There is no nightly job for "${name}".`;
    throw new NodebenchError('input', problem, { hint: suggest(name ?? '', [...SYSTEMS.keys()]) });
  }
  refuseUnusable(name, system, flags);
  const besideOthers = name === 'gitlab' && existsSync(GITLAB_ROOT);
  const path = flags.out ?? (besideOthers ? '.gitlab/nodebench.yml' : system.path);
  const variables = new Map<string, string>();
  if (flags.package !== undefined) variables.set(PACKAGE, flags.package);
  if (flags.job !== undefined) variables.set('NODEBENCH_JOB', flags.job).set('NODEBENCH_FLAGS', '');

  const texts = await Promise.all(
    system.templates.map((file) => readFile(packagePath(`jobs/ci/${file}`), 'utf8')),
  );
  const isDone = (line: string): boolean =>
    variables.has(PACKAGE) && line.startsWith('# - ') && line.includes(PACKAGE);
  const lines = texts
    .join('---\n')
    .split('\n')
    .filter((line) => !isDone(line));
  const steps = lines.filter((line) => line.startsWith('# - ')).map((line) => line.slice('# - '.length));
  if (name === 'gitlab' && path !== GITLAB_ROOT)
    steps.push(`Add ${path} to the include list of ${GITLAB_ROOT}.`);
  return { path, text: withVariables(lines.join('\n'), variables), steps };
}

function refuseUnusable(name: string, { hasCheckout }: CiSystem, { package: source, job }: CiFlags): void {
  const refuse = (problem: string, hint: string): never => {
    throw new NodebenchError('input', problem, { hint });
  };
  for (const [flag, value] of Object.entries({ '--package': source, '--job': job })) {
    if (value === '' || value?.includes('$'))
      refuse(`${flag} is empty or holds a $, which ${name} would expand.`, 'Give it a plain name.');
    if (value?.startsWith('/'))
      refuse(
        `The nightly job will not find ${value}, which is on this machine.`,
        'Give a path within the repository.',
      );
  }
  if (job !== undefined && !hasCheckout)
    refuse(
      `A ${name} job has no checkout to read --job from.`,
      'Leave it out, and edit the job in the file written.',
    );
  if (source === undefined) return;
  if (/^[\w+]+:\/\/[^/@]*:[^/@]*@/.test(source))
    refuse(
      '--package holds a password, which would be written to the file.',
      `Leave it out, and set ${PACKAGE} as the file says.`,
    );
  if (!hasCheckout && !source.includes(':') && /^\.|\.tgz$/.test(source))
    refuse(
      `A ${name} job has no checkout to read ${source} from.`,
      'Give --package a git URL, or the URL of that file.',
    );
}

/** Sets variables in both shapes: `NAME: value`, and a container's `{ name, value }`. */
function withVariables(text: string, variables: ReadonlyMap<string, string>): string {
  if (variables.size === 0) return text;
  const documents = parseAllDocuments(text);
  for (const document of documents) {
    visit(document, {
      Map(_, map) {
        for (const [name, value] of variables) {
          const own = map.get(name, true);
          if (isScalar(own)) own.value = value;
          if (map.get('name') === name && map.delete('valueFrom')) map.set('value', value);
        }
      },
    });
  }
  return documents
    .map((document) => document.toString({ lineWidth: 0, singleQuote: true, flowCollectionPadding: false }))
    .join('');
}
