import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hideSecrets } from '../../src/base/secrets.js';
import { planCommand } from '../../src/cli/plan.js';
import { jobArguments, loadJobWithFlags } from '../../src/cli/job-options.js';
import { writeRun } from '../../src/result/writer.js';
import { proveConfig } from '../../src/run/config-proof.js';
import { describeRun } from '../../src/run/describe-run.js';
import { refuseUnlikeNodes } from '../../src/run/node-settings.js';
import { planJob } from '../../src/run/planning.js';
import { runCommands } from '../support/commands.js';
import { folderWith } from '../support/folder.js';

const SECRET = 'correct-horse';
const MARK = /\(hidden:[\da-f]{5}\)/;

function jobWith(keys = {}) {
  const folder = folderWith({
    'job.yaml': { variants: [{ name: 'a' }], scenarios: ['alone'], workloads: [{ name: 'npb-cg' }], ...keys },
    'own/own.c': 'int main(void) {}',
    'own/workload.yaml': {
      name: 'own',
      build: { sources: ['own.c'] },
      params: { apiToken: {} },
      args: ['--login', '{{apiToken}}'],
      env: { LOGIN: 'ada:{{apiToken}}' },
    },
  });
  return join(folder, 'job.yaml');
}

const plan = (job, ...flags) => runCommands([planCommand()], ['plan', job, ...flags]);

const LEAKS: Record<string, (secret: string) => { keys?: object; variant?: string }> = {
  "a variant's variable": (secret) => ({ variant: `b:env.HF_TOKEN=${secret},env.OTHER=1` }),
  'a variable with spaces': (secret) => ({ variant: `b:env.DB_PASSWORD=the ${secret}` }),
  "a kubelet URL's login": (secret) => ({
    keys: { kubelet: { staticPodURL: `http://ada:${secret}@127.0.0.1:1/` } },
  }),
  "a kubelet URL's query": (secret) => ({
    variant: `b:kubelet.staticPodURL=http://127.0.0.1:1/?access_token=${secret}`,
  }),
  'a header list': (secret) => ({ keys: { kubelet: { staticPodURLHeader: { Tenant: ['blue', secret] } } } }),
  'a signed URL': (secret) => ({
    variant: `b:kubelet.staticPodURL=http://127.0.0.1:1/?v=1&X-Amz-Signature=${secret}`,
  }),
  'headers as lines': (secret) => ({ keys: { kubelet: { staticPodURLHeader: [`Tenant:${secret}`] } } }),
  "a header among the kubelet's flags": (secret) => ({
    keys: { kubeletArgs: [`--manifest-url-header=Zone:a,Tenant:${secret}`] },
  }),
  'a header list in a flag': (secret) => ({ variant: `b:kubelet.staticPodURLHeader.Tenant=[${secret}]` }),
  'a parameter, and where it is filled in': (secret) => ({
    keys: { workloads: [{ path: 'own', params: { apiToken: secret } }] },
  }),
};

test.for(Object.keys(LEAKS))(
  '%s is neither printed nor stored, and its change shows',
  async (name, { skip }) => {
    skip(process.platform !== 'linux', 'the local provider needs Linux');
    const marksOf = async (secret) => {
      const { keys, variant } = LEAKS[name](secret);
      const [job, flags] = [jobWith(keys), { variant: variant ? ['a', variant] : undefined }];
      const [, ...args] = jobArguments(job, flags);
      const planned = await planJob(await loadJobWithFlags(job, flags));
      const out = folderWith();
      await writeRun(out, describeRun(planned, undefined, { command: ['run', job, ...args] }));
      const stored = readFileSync(join(out, 'run.json'), 'utf8');
      const printed = [await plan(job, ...args), await plan(job, ...args, '--render')];
      expect(printed).toMatchObject([{ exitCode: 0 }, { exitCode: 0 }]);
      expect(stored + JSON.stringify(printed)).not.toContain(secret);
      return JSON.stringify(JSON.parse(stored).job).match(new RegExp(MARK, 'g'));
    };
    expect(await marksOf(SECRET)).not.toEqual(await marksOf('battery-staple'));
  },
);

test.each([
  `b:env.HF_TOKEN=the ${SECRET},threads=`,
  `b:kubelet.staticPodURLHeader.Tenant=[${SECRET}`,
  `env.HF_TOKEN=the ${SECRET}`,
])('the refusal of --variant %s leaves the value out', async (variant) => {
  const { exitCode, stderr } = await plan(jobWith(), '--variant', variant);
  expect([exitCode, stderr]).toEqual([2, expect.not.stringContaining(SECRET)]);
});

test.each(['MAX_TOKENS', 'tokens_per_s', 'TOKENIZERS_PARALLELISM', 'tokenFile', 'SORT_KEY', 'passes'])(
  '%s is no secret',
  (name) => {
    const data = { env: { [name]: '4096' }, command: [`b:env.${name}=4096`] };
    expect(hideSecrets(data)).toEqual(data);
  },
);

test('a kubelet that has another header than was asked for is refused without either', async () => {
  const [asked, actual] = ['asked', 'actual'].map((end) => ({
    staticPodURLHeader: { Tenant: [SECRET + end] },
  }));
  const job = await loadJobWithFlags(jobWith({ kubelet: asked }), {});
  for (const refuse of [
    () => proveConfig('a', asked, actual),
    () => refuseUnlikeNodes(job, [{ name: 'n', kubeletConfig: actual }]),
  ])
    expect(refuse).toThrow(/staticPodURLHeader.*\(hidden:.*\(hidden:/);
});

test('hiding twice changes nothing, so a stored run can be stored again', () => {
  const once = hideSecrets({
    env: { HF_TOKEN: SECRET },
    args: ['--password', SECRET, `http://ada:${SECRET}@host`],
  });
  expect(once.env.HF_TOKEN).toMatch(MARK);
  expect(hideSecrets(once)).toEqual(once);
});

test("a password with a slash and MySQL's variable are hidden, and a path or folder is not", () => {
  const open = { PWD: '/work', IMAGE: 'https://registry.example:5000/app@sha256:12' };
  const hidden = hideSecrets({ ...open, DB: 'postgres://ada:correct/horse@db/x', MYSQL_PWD: SECRET });
  expect(hidden).toMatchObject(open);
  expect(JSON.stringify(hidden)).not.toMatch(/correct|horse/);
});
